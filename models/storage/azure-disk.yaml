description: A cloud disk whose attaches and detaches are slow updates of the machine, one at a time.
set:
  storage.driver: disk.csi.azure.com
  storage.attachRequired: true
  storage.exclusive: true
  storage.oneUpdatePerNode: true
  storage.attachTime: {value: 15s..45s, assumed: an update of the virtual machine}
  storage.detachTime: {value: 15s..45s, assumed: an update of the virtual machine}
