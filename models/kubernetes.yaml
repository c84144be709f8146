# Every setting: what it means, its value in 1.2, and each release that changed it.
#
# A release is its .0 build unless a patch level is given. `backports` are the patch releases of
# earlier minors that also have the change. `#N` is an issue or pull request of kubernetes/kubernetes,
# and a path is a file or package there.

attach.owner:
  means: "Who attaches and detaches: each pod sync, the kubelet's own reconciler, or the central controller. Outside `pod-sync` the kubelet has a volume manager."
  source: "#26801, #26351"
  value: pod-sync
  changes:
    - {in: "1.3", to: controller}
attach.tries:
  means: Tries of an attach or a detach inside a pod sync.
  source: pkg/volume/aws_ebs/aws_util.go, 1.2
  value: 10
attach.tryDelay:
  means: The sleep after each of those tries that fails.
  source: pkg/volume/aws_ebs/aws_util.go, 1.2
  value: 5s

backoff.initial:
  means: The delay after an operation's first failure. It doubles with each further one.
  source: pkg/util/goroutinemap/exponentialbackoff
  value: 500ms
backoff.cap:
  means: The longest delay between retries of an operation.
  source: pkg/util/goroutinemap/exponentialbackoff
  value: 2m0s
  changes:
    - {in: "1.7", to: 2m2s}
backoff.jitterPercent:
  means: How much longer than its delay a retry may wait, drawn at each failure.
  source: a strategy; upstream has no jitter
  value: 0
backoff.resetOnNewOperation:
  means: An operation of another name on the same key starts at once and clears the delay.
  source: pkg/volume/util/nestedpendingoperations
  value: false
  changes:
    - {in: "1.15", to: true}
backoff.resetOnNewCause:
  means: A delay starts over when the error changes, and ends when the object that the operation waits for changes.
  source: a strategy
  value: false

operations.nodeInKey:
  means: Attaches and detaches of a multi-attach volume run in parallel on different nodes.
  source: "#88678"
  value: false
  changes:
    - {in: "1.18", to: true, backports: ["1.16.9", "1.17.5"]}
operations.runningFirst:
  means: The operation table looks for a running match first, and not for the first match in its list.
  source: "#110951; backports #112102, #112101, #112079; their patch levels follow from their dates"
  value: false
  changes:
    - {in: "1.26", to: true, backports: ["1.23.11", "1.24.5", "1.25.1"]}
operations.sharesDeviceMounts:
  means: Volumes with a device mount but no attach share one entry and one key between the pods of a node.
  source: pkg/kubelet/volumemanager/cache
  value: false
  changes:
    - {in: "1.12", to: true}

loops.eventDriven:
  means: Both reconcilers and the kubelet's populator run when something changes, and not on a period.
  source: a strategy
  value: false
loops.kubeletEventDriven:
  means: The same for the kubelet's reconciler and populator alone.
  source: a strategy
  value: false
loops.controllerEventDriven:
  means: The same for the controller's reconciler alone.
  source: a strategy
  value: false

kubelet.populatorPeriod:
  means: The populator's sleep.
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: 100ms
kubelet.reconcilerPeriod:
  means: The reconciler's sleep.
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: 100ms
kubelet.resyncPeriod:
  means: From a successful pod sync to the next.
  source: pkg/kubelet/pod_workers.go
  value: 1m0s..1m30s
kubelet.retryPeriod:
  means: From a failed pod sync to the next.
  source: pkg/kubelet/pod_workers.go
  value: 10s..15s
kubelet.syncTick:
  means: The tick that hands due pods to their workers.
  source: pkg/kubelet/kubelet.go
  value: 1s
kubelet.relistPeriod:
  means: How often container states are read. A pod's next sync waits for a reading newer than its last.
  source: pkg/kubelet/pleg
  value: 1s
kubelet.housekeepingPeriod:
  means: How often orphaned pods and their directories are looked for.
  source: pkg/kubelet/kubelet.go
  value: 2s
kubelet.statusPeriod:
  means: The batch that sends pod statuses again and tests the deletion gate.
  source: pkg/kubelet/status
  value: 10s
kubelet.startTime:
  means: From a restarted kubelet's start until it works on its pods' volumes.
  source: measured on 1.17.5 and 1.34.3; the release in which it changed is assumed
  value: 200ms..1.2s
  changes:
    - {in: "1.21", to: 1s..1.2s}
kubelet.fileTime:
  means: The time of an operation's own file and mount work.
  source: measured on 1.34.3
  value: 1ms..20ms
kubelet.containerized:
  means: The kubelet runs in a container whose view of the host's `/` is a `slave` or a `private` copy. Upstream removed this in 1.16.
  source: "pkg/util/mount/nsenter_mount.go, #80043"
  value: "no"
kubelet.findmntAnswer:
  means: "What a containerized kubelet's log shows as the answer of `findmnt` for a path that is no mount point. Empty: the enclosing mount."
  source: changes log text only
  value: ""
kubelet.secondSyncPercent:
  means: How often the start of a pod's sandbox brings a sync of its own, one reading after its container's.
  source: 34 of 34 pods on 1.17.5 and 9 of 42 on 1.34.3; the release between is assumed
  value: 100
  changes:
    - {in: "1.22", to: 20}
kubelet.qps:
  means: The kubelet's API requests a second.
  source: "#116121"
  value: 5
  changes:
    - {in: "1.27", to: 50}
kubelet.burst:
  means: The burst of that limit.
  source: "#116121"
  value: 10
  changes:
    - {in: "1.27", to: 100}
kubelet.passTime:
  means: How long a reconciler pass works from its copy of the actual state. An UnmountDevice that ends meanwhile is started again.
  source: "#114207; no time has been measured"
  value: 0s

mountWait.period:
  means: How often a pod worker looks whether its volumes are mounted or unmounted.
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: 300ms
mountWait.limit:
  means: How long it waits before the sync fails.
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: 2m0s
  changes:
    - {in: "1.7", to: 2m3s}
mountWait.immediate:
  means: The first look is at once, and not after one period.
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: false
  changes:
    - {in: "1.12", to: true}
mountWait.seesEveryName:
  means: A volume that a pod lists under several names counts as mounted under each. Otherwise only the last does, and the pod never starts.
  source: "#122140, #99453"
  value: false
  changes:
    - {in: "1.35", to: true}
mountWait.cancellable:
  means: A deletion ends the wait.
  source: pkg/kubelet/pod_workers.go
  value: false
  changes:
    - {in: "1.28", to: true}
mountWait.endsOnPopulatorError:
  means: A volume that does not resolve ends the wait with its error.
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: false
  changes:
    - {in: "1.16", to: true}
mountWait.deviceLimit:
  means: How long MountVolume waits for the device or the VolumeAttachment.
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: 10m0s

populator.skips:
  means: The pods whose volumes are not added to the desired state.
  source: "#102344 for the last"
  value: none
  changes:
    - {in: "1.5", to: finished}
    - {in: "1.6", to: terminated}
    - {in: "1.22", to: terminating}
populator.releases:
  means: The pods whose volumes are taken out of it, once their containers have stopped.
  source: "#36779, #37228"
  value: gone
  changes:
    - {in: "1.5", to: memory-of-finished}
    - {in: "1.6", to: terminated}
populator.retry:
  means: When a volume that did not resolve is tried again, besides at a pod sync.
  source: pkg/kubelet/volumemanager/populator
  value: never
  changes:
    - {in: "1.8", to: every-pass}
    - {in: "1.18", to: next-sync}
populator.throttle:
  means: The pause in removals after each query of the runtime.
  source: "#102344"
  value: 2s
  changes:
    - {in: "1.22", to: 0s}
populator.keepsUntilMounted:
  means: A volume stays wanted while its pod exists and it was never mounted.
  source: pkg/kubelet/volumemanager/populator
  value: false
  changes:
    - {in: "1.10", to: true}
populator.uncertainIsMounted:
  means: An uncertain mount counts as mounted for that rule, and for the deletion gate.
  source: pkg/kubelet/volumemanager/populator
  value: false
  changes:
    - {in: "1.22", to: true}
populator.skipsUnused:
  means: Volumes that no container mounts are left out.
  source: "#81163"
  value: false
  changes:
    - {in: "1.16", to: true}
populator.resolvesDeletingClaim:
  means: A claim that is being deleted resolves while its finalizer protects it.
  source: "#130335; backports #130684, #130685, #130686"
  value: false
  changes:
    - {in: "1.33", to: true, backports: ["1.30.12", "1.31.8", "1.32.4"]}
populator.keepsTerminated:
  means: The flag `--keep-terminated-pod-volumes`, which upstream had from 1.6 to 1.30.
  source: "#122082"
  value: false
populator.sparesStoppingAtStart:
  means: After a restart, a pod that is still stopping keeps its volumes.
  source: "#114326; backports #114733, #114732, #114730; their patch levels follow from their dates"
  value: false
  changes:
    - {in: "1.27", to: true, backports: ["1.24.10", "1.25.6", "1.26.1"]}
populator.waitsForClaims:
  means: After a restart nothing is unmounted until every volume has resolved, but those of pods that have stopped.
  source: "proposed in #120150"
  value: false

pod.workerOwnsTermination:
  means: The pod worker says when a pod has stopped, and waits for its unmounts.
  source: "#102344"
  value: false
  changes:
    - {in: "1.22", to: true}
pod.zeroGraceIsUnset:
  means: A grace period of 0 counts as not given, so a force-deleted pod keeps the one in its spec.
  source: calculateEffectiveGracePeriod in pkg/kubelet/pod_workers.go; measured on 1.20.3, 1.24.3, 1.29.4, 1.30.3 and 1.31.4
  value: false
  changes:
    - {in: "1.22", to: true}
    - {in: "1.31", to: false, backports: ["1.30.7"]}
pod.cgroups:
  means: Pods have cgroups, which housekeeping removes only after their volumes.
  source: pkg/kubelet/kubelet_pods.go
  value: false
  changes:
    - {in: "1.6", to: true}
pod.statelessOnRegistryError:
  means: A container whose pull met an unavailable registry has a status without a state, which counts as running.
  source: "#23746"
  value: true
  changes:
    - {in: "1.3", to: false}
pod.projectedToken:
  means: A pod's service account token is a projected volume, and not a Secret volume.
  source: the BoundServiceAccountTokenVolume feature gate
  value: false
  changes:
    - {in: "1.21", to: true}
pod.syncsFinished:
  means: The sync that finds a pod finished still refreshes its volumes, though the pod no longer counts as a user of its ConfigMaps and Secrets.
  source: "#105204, #108754, #108756"
  value: false
  changes:
    - {in: "1.22", to: true}
    - {in: "1.22.9", to: false}
    - {in: "1.23", to: true}
    - {in: "1.23.6", to: false}

deletion.gate:
  means: What the kubelet waits for before it removes a deleted pod from the API.
  source: "#41456, #115331"
  value: containers
  changes:
    - {in: "1.6", to: volumes}
    - {in: "1.27", to: worker}
deletion.checksDisk:
  means: A pod has volumes while one of its volume directories is a mount point, whatever the kubelet believes.
  source: pkg/kubelet/kubelet_volumes.go
  value: false
  changes:
    - {in: "1.10", to: true}
deletion.checksCsiMount:
  means: For CSI, that test and the orphan sweep look at the `mount` child.
  source: pkg/kubelet/kubelet_getters.go
  value: false
  changes:
    - {in: "1.19", to: true}
deletion.latePercent:
  means: Before workers owned termination, how often no sync follows a pod's stop, so that its removal waits for the status batch.
  source: 9 of 44 pods on 1.17.5
  value: 20

mount.uncertain:
  means: A mount whose call may still complete is remembered as uncertain, and so is undone.
  source: "#82492"
  value: false
  changes:
    - {in: "1.18", to: true}
mount.skipsMountedDevice:
  means: MountVolume skips MountDevice if it believes the device mounted.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.20", to: true}
mount.enforcesOncePod:
  means: A ReadWriteOncePod volume is refused to a second pod.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.22", to: true}
mount.readsClaim:
  means: After a CSI volume is set up, its claim is read to see whether it must grow. If that fails, so does the mount.
  source: "`expandVolumeDuringMount`. Older releases read it at other moments, which are not modelled"
  value: false
  changes:
    - {in: "1.24", to: true}
mount.keepsReconstructedDevice:
  means: A final error of a stage leaves a device that was rebuilt from a directory uncertain.
  source: "#122211; the backports' patch levels follow from their dates"
  value: false
  changes:
    - {in: "1.30", to: true, backports: ["1.27.10", "1.28.6", "1.29.1"]}
mount.computesMapPath:
  means: The unmap of a raw block volume works its global map path out. Otherwise it fails if the device is not believed mounted.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.30", to: true}

unmount.uncertainOnFailure:
  means: A failed unmount leaves the mount uncertain.
  source: "#100183"
  value: false
  changes:
    - {in: "1.22", to: true}
unmount.uncertainIfOpen:
  means: A device that is unmounted but still open is uncertain.
  source: "#107789; backports #107792, #107791 and one to 1.21; their patch levels follow from their dates"
  value: false
  changes:
    - {in: "1.24", to: true, backports: ["1.21.10", "1.22.7", "1.23.4"]}
unmount.withoutTest:
  means: Cleaning a mount point unmounts it without testing it first.
  source: "#109676"
  value: false
  changes:
    - {in: "1.25", to: true}
unmount.lazy:
  means: A busy mount is detached lazily.
  source: a strategy
  value: false
unmount.forceNfsAfter:
  means: When the unmount of a hung in-tree NFS volume is forced.
  source: "#96844"
  value: "off"
  changes:
    - {in: "1.21", to: 1m0s}

verify.precheck:
  means: The check that a volume is attached looks at caches first, and so builds no backoff.
  source: "#106853"
  value: false
  changes:
    - {in: "1.24", to: true}

handshake.waitsForReported:
  means: The kubelet publishes that a volume is in use before it reads that it is attached.
  source: "#27837; off is for experiments"
  value: true
handshake.withdrawsBeforeDetach:
  means: The controller takes a volume out of `volumesAttached` before it detaches.
  source: "#28095; off is for experiments"
  value: true
handshake.liveCheck:
  means: A detach reads `volumesInUse` from the API server first.
  source: "#28095; off is for experiments"
  value: true
handshake.inUseIncludesAttached:
  means: "`volumesInUse` lists every volume in the actual state, and not only those with a mounted device."
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: false
  changes:
    - {in: "1.13", to: true}
handshake.waitsForReconstruction:
  means: "`volumesInUse` is left alone until reconstruction has finished."
  source: pkg/kubelet/kubelet_node_status.go
  value: false
  changes:
    - {in: "1.5", to: true}

nodeStatus.period:
  means: From one node status round to the next. Each round is also a heartbeat.
  source: pkg/kubelet/kubelet.go
  value: 10s
  changes:
    - {in: "1.23", to: 10s..10.4s}
nodeStatus.reportPeriod:
  means: How often a status that has not changed is written.
  source: the kubelet's configuration defaults
  value: 0s
  changes:
    - {in: "1.14", to: 1m0s}
    - {in: "1.17", to: 5m0s}
nodeStatus.readsCache:
  means: A round compares with the Node in the kubelet's informer, and does not read it from the API server.
  source: "#123977"
  value: false
  changes:
    - {in: "1.31", to: true}
nodeStatus.tries:
  means: How often one round tries to write the status, each time at once.
  source: "`nodeStatusUpdateRetry`"
  value: 5
nodeStatus.onChange:
  means: A change in the volumes in use starts a round at once. One that fails waits for the next change or period.
  source: a strategy
  value: false

reconstruction.mode:
  means: "How a restarted kubelet learns of its mounts: not at all, on a period, once after the populator, or first of all and as uncertain."
  source: "#27970, #115268, KEP 3756"
  value: none
  changes:
    - {in: "1.4", to: periodic}
    - {in: "1.10", to: once}
    - {in: "1.28", to: uncertain}
reconstruction.period:
  means: The period of the `periodic` mode.
  source: pkg/kubelet/volumemanager/reconciler
  value: 3m0s
reconstruction.firstRunAttachableOnly:
  means: The first run of the `periodic` mode takes attachable volumes, wanted or not, and no others.
  source: pkg/kubelet/volumemanager/reconciler
  value: false
  changes:
    - {in: "1.5", to: true}
reconstruction.mountTest:
  means: The volumes that are rebuilt only if their directory is a mount point.
  source: "#116134 for the last; backport #117235; its patch level follows from its date"
  value: all-csi
  changes:
    - {in: "1.25", to: attachable}
    - {in: "1.28", to: none, backports: ["1.27.5"]}
reconstruction.recordsAllPods:
  means: Every dead pod that shares a volume is recorded, and not only one.
  source: "#110670"
  value: false
  changes:
    - {in: "1.25", to: true}
reconstruction.skippedUncertain:
  means: A wanted volume that is found on disk becomes uncertain, so that it is unmounted if its pod goes.
  source: "#110670"
  value: false
  changes:
    - {in: "1.25", to: true}
reconstruction.scansStaging:
  means: Staging directories are scanned as well as pod directories.
  source: "proposed in #138454"
  value: false
reconstruction.trustsNodeStatus:
  means: In the `uncertain` mode, a rebuilt volume goes into `volumesInUse` only if `volumesAttached` lists it. Otherwise its plugin decides.
  source: pkg/kubelet/volumemanager/reconciler/reconstruct.go
  value: true
reconstruction.learnsOuterName:
  means: In the `uncertain` mode, a mount gives a rebuilt volume the name that it has in its pod. Otherwise the pod never sees it mounted.
  source: "#124048; backports #124140, #124141, #124142. No release had that mode without this by default"
  value: true
  changes:
    - {in: "1.27.2", to: false}
    - {in: "1.27.13", to: true}

orphans.volumeDirs:
  means: What the orphan sweep does about volume directories that are left. `purge` removes their files too, once no operation of the pod runs.
  source: "#95301 for `remove`; `purge` is a strategy"
  value: ignore
  changes:
    - {in: "1.4", to: block}
    - {in: "1.21", to: remove, backports: ["1.18.17", "1.19.9", "1.20.5"]}
orphans.checksSubPaths:
  means: The sweep also looks at `volume-subpaths` before it removes a pod's directory.
  source: "#72291; backports #72381, #72380, #72379; their patch levels follow from their dates"
  value: false
  changes:
    - {in: "1.14", to: true, backports: ["1.11.7", "1.12.5", "1.13.2"]}
orphans.stopsAtMounts:
  means: The removal stops at mount points that the quick test can see.
  source: pkg/util/removeall
  value: false
  changes:
    - {in: "1.7", to: true}

emptyDir.renamesFirst:
  means: Teardown renames a directory before it removes it.
  source: "#43878"
  value: true
  changes:
    - {in: "1.7", to: false}
emptyDir.checksDirectory:
  means: A disk emptyDir that is marked ready is made again if it is missing.
  source: pkg/volume/emptydir
  value: false
  changes:
    - {in: "1.20", to: true}

atomicWriter.prunesForeign:
  means: The writer removes every name in the volume that is not in its payload, whoever made it.
  source: "#57422"
  value: true
  changes:
    - {in: "1.10", to: false, backports: ["1.7.14", "1.8.9", "1.9.4"]}
atomicWriter.tearsDownOnFailure:
  means: A failed write tears the volume down.
  source: pkg/volume/configmap
  value: false
  changes:
    - {in: "1.13", to: true}

apiVolumes.readOnly:
  means: configMap, secret, downwardAPI and projected volumes are read-only, and the kubelet makes the mount points nested in them.
  source: pkg/volume/util/nested_volumes.go
  value: false
  changes:
    - {in: "1.10", to: true, backports: ["1.7.14", "1.8.9", "1.9.4"]}
apiVolumes.configMapTmpfs:
  means: A configMap volume is a tmpfs.
  source: pkg/volume/configmap
  value: true
  changes:
    - {in: "1.3", to: false}
apiVolumes.cached:
  means: ConfigMaps and Secrets come from a watch cache, which knows only the pods that are not terminating.
  source: pkg/kubelet/util/manager
  value: false
  changes:
    - {in: "1.12", to: true}
apiVolumes.fetchFirst:
  means: The object is fetched before the volume's directory is made.
  source: pkg/volume/configmap; the release is assumed
  value: false
  changes:
    - {in: "1.11", to: true}

subPath.bindMount:
  means: The kubelet bind-mounts each subPath under the pod's directory.
  source: "#60813"
  value: false
  changes:
    - {in: "1.10", to: true, backports: ["1.7.14", "1.8.9", "1.9.4"]}
subPath.genericCleanup:
  means: subPaths are cleaned by the generic mount point cleanup, with its error text.
  source: "#71804; the patch levels of 1.12 and 1.13 are assumed from the date of 1.11.7"
  value: false
  changes:
    - {in: "1.14", to: true, backports: ["1.11.7", "1.12.5", "1.13.3"]}
subPath.rebind:
  means: When a container start binds a subPath again.
  source: "#89629, #105512"
  value: never
  changes:
    - {in: "1.19", to: always, backports: ["1.18.7"]}
    - {in: "1.23", to: changed}

mountTest.resolvesSymlinks:
  means: The thorough mount point test resolves symlinks before it reads the mount table.
  source: "#68741"
  value: false
  changes:
    - {in: "1.13", to: true}
mountTest.statx:
  means: The quick test asks the kernel, and so sees a bind mount within one filesystem.
  source: "#119968"
  value: false
  changes:
    - {in: "1.30", to: true}

referenceCheck.enabled:
  means: UnmountDevice fails while the device has another mount.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.4", to: true}
referenceCheck.ignores:
  means: The mounts that this check takes for the device mount itself.
  source: "#112607 for the last; backports #112920, #112921, #112887; their patch levels follow from their dates"
  value: nothing
  changes:
    - {in: "1.5", to: whole-path}
    - {in: "1.26", to: plugin-tail, backports: ["1.23.14", "1.24.8", "1.25.4"]}

fsGroup.honoursPolicy:
  means: "`fsGroupChangePolicy: OnRootMismatch` skips the ownership walk."
  source: "#88488"
  value: false
  changes:
    - {in: "1.20", to: true}

container.startTime:
  means: From the runtime's call until a container runs. The kubelet prepares its mounts halfway. Image pulls take no time.
  source: measured on 1.17.5 and 1.34.3
  value: 150ms..400ms
container.stopTime:
  means: From the stop signal until a container has exited, at most its grace period.
  source: measured on 1.34.3, for a process that exits on SIGTERM
  value: 150ms..400ms
container.backoffInitial:
  means: The wait before a container's second restart. It doubles.
  source: pkg/kubelet/kubelet.go
  value: 10s
container.backoffCap:
  means: The longest such wait.
  source: pkg/kubelet/kubelet.go
  value: 5m0s
container.timedRestart:
  means: The next sync is timed by the end of that wait.
  source: pkg/kubelet/pod_workers.go
  value: false
  changes:
    - {in: "1.35", to: true}
container.slaveByDefault:
  means: A mount without `mountPropagation` is a slave, as in the first builds of 1.10.
  source: pkg/kubelet/kubelet_pods.go
  value: false
container.callTimeout:
  means: The deadline of a call to the container runtime.
  source: the kubelet's `--runtime-request-timeout`
  value: 2m0s
container.pullBackoff:
  means: A failed image pull is not tried again for `container.backoffInitial`, which doubles.
  source: pkg/kubelet/images; the release is assumed
  value: false
  changes:
    - {in: "1.3", to: true}

shutdown.groupEnds:
  means: What ends a priority group's turn in a graceful shutdown, besides its time.
  source: "#125070 for the last"
  value: time
  changes:
    - {in: "1.23", to: containers}
    - {in: "1.32", to: unmounts}
shutdown.haltTime:
  means: From the end of the kubelet's part of a shutdown until the system stops it.
  source: "assumed: systemd stops its units in turn"
  value: 200ms..1s
shutdown.criticalPercent:
  means: The share of a shutdown's grace that is kept for critical pods.
  source: "assumed: 10s of 30s"
  value: 33
shutdown.graceful:
  means: The kubelet takes part in a shutdown. Otherwise the machine just stops.
  source: KEP 2000
  value: false
  changes:
    - {in: "1.20", to: true}

csi.provisioning:
  means: Claims are provisioned as CSI volumes, and not in-tree.
  source: CSI migration of EBS
  value: false
  changes:
    - {in: "1.23", to: true}
csi.timeout:
  means: The deadline of a node call and of the wait for an attach.
  source: pkg/volume/csi
  value: 15s
  changes:
    - {in: "1.16", to: 2m0s}
csi.detachTimeout:
  means: The deadline of the wait for a detach.
  source: "#84321"
  value: 15s
  changes:
    - {in: "1.17", to: 2m0s, backports: ["1.16.3"]}
csi.kubeletAttach:
  means: A kubelet may attach CSI volumes itself.
  source: pkg/volume/csi/csi_attacher.go
  value: true
  changes:
    - {in: "1.24", to: false}
csi.pollsAttachment:
  means: The wait for a VolumeAttachment polls a cache at a growing interval, and does not watch.
  source: "#97834; recorded on 1.20.3 and 1.24.3"
  value: false
  changes:
    - {in: "1.21", to: true}
csi.waitForAttachWatches:
  means: MountVolume watches the VolumeAttachment until it is attached, and does not read it once.
  source: pkg/volume/csi/csi_attacher.go
  value: true
  changes:
    - {in: "1.32", to: false}
csi.skipsMounted:
  means: The kubelet skips a stage or publish call if the path is a mount point.
  source: recorded on 1.17.5; the release is assumed
  value: true
  changes:
    - {in: "1.20", to: false}
csi.stagingPathByDriver:
  means: The staging path is named after driver and handle, and not after the PersistentVolume.
  source: pkg/volume/csi/csi_attacher.go
  value: false
  changes:
    - {in: "1.24", to: true}
csi.missingDriverIsFinal:
  means: A MountDevice that finds the driver unregistered has failed for good, so an uncertain stage is forgotten.
  source: "#120330; backports #120645, #120644, #120643; their patch levels follow from their dates"
  value: true
  changes:
    - {in: "1.29", to: false, backports: ["1.26.11", "1.27.8", "1.28.4"]}
csi.capabilityErrorIsUncertain:
  means: A MountDevice that cannot reach a registered driver leaves the stage uncertain, and does not forget it.
  source: "#135930"
  value: false
  changes:
    - {in: "1.36", to: true}
csi.registrationTime:
  means: From a kubelet's start until its plugin manager's first pass.
  source: measured on 1.17.5 and 1.34.3
  value: 100ms..300ms
csi.registrationPeriod:
  means: Between the plugin manager's passes. Each registers a new socket, or deregisters one that has gone.
  source: pkg/kubelet/pluginmanager/plugin_manager.go
  value: 1s
csi.pluginStartTime:
  means: From a kubelet's start after a boot until the node plugin runs, unless a pod in the scenario is the plugin.
  source: assumed
  value: 5s..15s
csi.needsVolumeData:
  means: UnmountDevice fails if `vol_data.json` is missing. Otherwise the device counts as unmounted.
  source: "#116138; backports #117236, #117340, #117339, #117358; three patch levels follow from their dates"
  value: false
  changes:
    - {in: "1.24", to: true}
    - {in: "1.28", to: false, backports: ["1.24.14", "1.25.10", "1.26.5", "1.27.2"]}
csi.keepsReconstructedData:
  means: A final error of a publish leaves the `vol_data.json` of a volume that was rebuilt from its directory.
  source: "#136603"
  value: false
  changes:
    - {in: "1.36", to: true}
csi.keepsRepublishedData:
  means: A final error of a republish leaves the volume's directory. That matters only where nothing is mounted on it.
  source: "#139045; backports #139228, #139229, #139230"
  value: false
  changes:
    - {in: "1.37", to: true, backports: ["1.34.9", "1.35.6", "1.36.2"]}

controller.reconcilerPeriod:
  means: The reconciler's sleep.
  source: pkg/controller/volume/attachdetach
  value: 100ms
controller.populatorPeriod:
  means: The loop that drops stale pods, and volumes that no longer attach, from the desired state.
  source: pkg/controller/volume/attachdetach
  value: 1m0s
controller.startTime:
  means: From a restarted controller's start until its caches are full.
  source: measured on 1.34.3
  value: 500ms..1.5s
controller.verifyPeriod:
  means: How often attachments are checked to still exist.
  source: "#34859, #39551"
  value: "off"
  changes:
    - {in: "1.5", to: 1m0s}
controller.verifyReadsCache:
  means: For CSI that check reads a cache, and not the API server.
  source: "#91307"
  value: false
  changes:
    - {in: "1.19", to: true, backports: ["1.17.8", "1.18.5"]}
controller.verifyOncePerVolume:
  means: A node with n volumes gets n checks at once.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.17", to: true}
    - {in: "1.20", to: false}
controller.releasesTerminated:
  means: A pod's volumes are unwanted once its status shows it stopped, and not only when it is gone.
  source: "#45286"
  value: false
  changes:
    - {in: "1.7", to: true}
controller.multiAttachCheck:
  means: A single-node volume is not attached while it is attached elsewhere.
  source: "#45346"
  value: false
  changes:
    - {in: "1.7", to: true}
controller.skipsRunning:
  means: A volume with a running operation is passed over.
  source: pkg/controller/volume/attachdetach/reconciler
  value: false
  changes:
    - {in: "1.7", to: true}
controller.recovery:
  means: What a restarted controller learns its attachments from. `attachments` adds VolumeAttachments to Node status.
  source: "#96617 for the last"
  value: none
  changes:
    - {in: "1.7", to: node-status}
    - {in: "1.21", to: attachments, backports: ["1.18.16", "1.19.8", "1.20.3"]}
controller.newPairInUse:
  means: A new attachment counts as in use until the next Node event.
  source: "`AddVolumeNode`, recorded on 1.34.3 and read up to 1.36. Off, it looks at the last `volumesInUse`"
  value: true
controller.needsEarlierInUse:
  means: "\"Not in use\" is believed only after the kubelet once reported \"in use\"."
  source: pkg/controller/volume/attachdetach/cache
  value: true
  changes:
    - {in: "1.9", to: false}
controller.dangling:
  means: What is recorded when an in-tree attach fails because another node has the disk.
  source: pkg/volume/util/operationexecutor
  value: ignored
  changes:
    - {in: "1.9", to: attached}
    - {in: "1.16", to: uncertain}
controller.uncertainAttach:
  means: A failed attach is remembered as uncertain, and so is undone.
  source: "#71276"
  value: false
  changes:
    - {in: "1.14", to: true}
controller.uncertainDetach:
  means: A failed detach leaves the attachment uncertain, and not attached and reported.
  source: "#120595; backports #121087, #121080, #121079"
  value: false
  changes:
    - {in: "1.29", to: true, backports: ["1.26.10", "1.27.7", "1.28.3"]}
controller.withdrawsEarly:
  means: A volume leaves `volumesAttached` while it is still in use.
  source: pkg/controller/volume/attachdetach/reconciler
  value: true
  changes:
    - {in: "1.4", to: false}
controller.backoffBeforePatch:
  means: A detach in backoff is passed over before the Node is patched.
  source: "#104526; backports #106053, #106052"
  value: false
  changes:
    - {in: "1.23", to: true, backports: ["1.21.7", "1.22.4"]}
controller.restoresAfterFailedPatch:
  means: A volume is reported again if the patch before its detach failed.
  source: "#111205; the backports' patch levels follow from their dates"
  value: false
  changes:
    - {in: "1.26", to: true, backports: ["1.22.14", "1.23.11", "1.24.5", "1.25.1"]}
controller.flushesAllNodes:
  means: The patch before a detach writes every changed Node, so one that fails holds all detaches.
  source: "#108167; the backports' patch levels follow from their dates"
  value: true
  changes:
    - {in: "1.24", to: false, backports: ["1.21.13", "1.22.8", "1.23.5"]}
controller.qps:
  means: The controller's API requests a second.
  source: kube-controller-manager defaults
  value: 20
controller.burst:
  means: The burst of that limit.
  source: kube-controller-manager defaults
  value: 30
controller.listPeriod:
  means: How often the populator adds the volumes of pods that their events passed over, as on a node that was not yet known.
  source: pkg/controller/volume/attachdetach
  value: 3m0s
controller.remembersUnattachable:
  means: An attach is remembered even if its driver has meanwhile stopped asking for attaches.
  source: "#129664"
  value: false
  changes:
    - {in: "1.36", to: true}

forceDetach.policy:
  means: The nodes from which a volume in use is detached once the timer has run out. `never` is `--disable-force-detach-on-timeout`.
  source: "#110721, #120344"
  value: always
  changes:
    - {in: "1.25", to: unhealthy}
forceDetach.after:
  means: That timer, from when the controller first wanted the detach.
  source: pkg/controller/volume/attachdetach
  value: 6m0s
forceDetach.outOfServiceTaint:
  means: The out-of-service taint forces a detach at once, and lets pod GC remove the node's Terminating pods.
  source: "#108486, #113511, KEP 2268"
  value: false
  changes:
    - {in: "1.26", to: true}
forceDetach.fence:
  means: Before a forced detach the storage system cuts the node off from the volume.
  source: a strategy
  value: false

attacher.timeout:
  means: The external attacher's deadline for a call.
  source: kubernetes-csi/external-attacher defaults
  value: 15s
attacher.retryInitial:
  means: Its first retry delay. It doubles.
  source: kubernetes-csi/external-attacher defaults
  value: 1s
attacher.retryCap:
  means: Its longest retry delay.
  source: kubernetes-csi/external-attacher defaults
  value: 5m0s
attacher.workers:
  means: The VolumeAttachments that it works on at once.
  source: kubernetes-csi/external-attacher defaults
  value: 10
attacher.resyncPeriod:
  means: How often it queues every VolumeAttachment.
  source: kubernetes-csi/external-attacher defaults
  value: 10m0s
attacher.qps:
  means: Its API requests a second.
  source: kubernetes-csi/external-attacher defaults
  value: 5
attacher.burst:
  means: The burst of that limit.
  source: kubernetes-csi/external-attacher defaults
  value: 10
attacher.readsCsiNode:
  means: An attach fails before any call unless the node's CSINode lists the driver.
  source: kubernetes-csi/external-attacher, `getNodeID`
  value: true
attacher.holdsVolumes:
  means: It puts a finalizer on a PersistentVolume at its first attach, and needs that object for every call. It writes once more after a detach.
  source: kubernetes-csi/external-attacher, `addPVFinalizer` and `markAsDetached`
  value: true

provisioner.timeout:
  means: The external provisioner's deadline for a call.
  source: kubernetes-csi/external-provisioner defaults
  value: 10s
provisioner.retryInitial:
  means: Its first retry delay. It doubles.
  source: kubernetes-csi/external-provisioner defaults
  value: 1s
provisioner.retryCap:
  means: Its longest retry delay.
  source: kubernetes-csi/external-provisioner defaults
  value: 5m0s
provisioner.workers:
  means: The objects that it works on at once.
  source: kubernetes-csi/external-provisioner defaults
  value: 100

resizer.timeout:
  means: The external resizer's deadline for a call.
  source: kubernetes-csi/external-resizer defaults
  value: 10s
resizer.retryInitial:
  means: Its first retry delay. It doubles.
  source: kubernetes-csi/external-resizer defaults
  value: 1s
resizer.retryCap:
  means: Its longest retry delay.
  source: kubernetes-csi/external-resizer defaults
  value: 5m0s
resizer.workers:
  means: The objects that it works on at once.
  source: kubernetes-csi/external-resizer defaults
  value: 10
resizer.handlesInUse:
  means: Once a driver has refused to expand a volume in use, it is not called again while a pod uses the claim.
  source: kubernetes-csi/external-resizer defaults
  value: true

features.daemonSetUpdateSurge:
  means: A DaemonSet may have `maxSurge`.
  source: the feature gate DaemonSetUpdateSurge
  value: false
  changes:
    - {in: "1.22", to: true}
features.fsGroupPolicy:
  means: A CSIDriver may have `fsGroupPolicy`.
  source: the feature gate CSIVolumeFSGroupPolicy
  value: false
  changes:
    - {in: "1.20", to: true}
features.honorReclaimPolicy:
  means: A PersistentVolume that is deleted before its claim still has its disk deleted.
  source: the feature gate HonorPVReclaimPolicy
  value: false
  changes:
    - {in: "1.31", to: true}
features.jobFailurePolicy:
  means: A Job may have `podFailurePolicy`.
  source: the feature gate JobPodFailurePolicy
  value: false
  changes:
    - {in: "1.26", to: true}
features.jobReplacementPolicy:
  means: A Job may wait for a Terminating pod to end before it replaces it.
  source: the feature gate JobPodReplacementPolicy
  value: false
  changes:
    - {in: "1.29", to: true}
features.jobTracking:
  means: A Job counts a pod that others delete as failed.
  source: the feature gate JobTrackingWithFinalizers
  value: false
  changes:
    - {in: "1.25", to: true}
features.mutableAllocatable:
  means: A CSIDriver may have `nodeAllocatableUpdatePeriodSeconds`.
  source: the feature gate MutableCSINodeAllocatableCount
  value: false
  changes:
    - {in: "1.35", to: true}
features.recoverExpansion:
  means: A claim's request may be lowered after a failed expansion, and an infeasible one no longer fails a mount.
  source: the feature gate RecoverVolumeExpansionFailure
  value: false
  changes:
    - {in: "1.32", to: true}
features.seLinuxMountOncePod:
  means: A ReadWriteOncePod volume is mounted with its pod's SELinux label, if its driver can.
  source: the feature gate SELinuxMountReadWriteOncePod
  value: false
  changes:
    - {in: "1.28", to: true}
features.seLinuxMount:
  means: So is every other PersistentVolume.
  source: the feature gate SELinuxMount; from the draft of the release notes
  value: false
  changes:
    - {in: "1.37", to: true}
features.statefulSetClaimRetention:
  means: A StatefulSet may have `persistentVolumeClaimRetentionPolicy`.
  source: the feature gate StatefulSetAutoDeletePVC
  value: false
  changes:
    - {in: "1.27", to: true}
features.statefulSetMaxUnavailable:
  means: A StatefulSet may have `maxUnavailable`.
  source: the feature gate MaxUnavailableStatefulSet; from the draft of the release notes
  value: false
  changes:
    - {in: "1.37", to: true}
features.statefulSetStartOrdinal:
  means: A StatefulSet may have `ordinals`.
  source: the feature gate StatefulSetStartOrdinal
  value: false
  changes:
    - {in: "1.27", to: true}
features.unhealthyPodEvictionPolicy:
  means: A PodDisruptionBudget may have `unhealthyPodEvictionPolicy`.
  source: the feature gate PDBUnhealthyPodEvictionPolicy
  value: false
  changes:
    - {in: "1.27", to: true}
features.volumeExpansion:
  means: A claim may grow.
  source: the feature gate ExpandCSIVolumes
  value: false
  changes:
    - {in: "1.16", to: true}
features.volumeLimitScaling:
  means: A CSIDriver may have `preventPodSchedulingIfMissing`.
  source: the feature gate VolumeLimitScaling; from the draft of the release notes
  value: false
  changes:
    - {in: "1.37", to: true}

nodeLifecycle.enabled:
  means: Silent nodes are marked, tainted and emptied.
  source: pkg/controller/nodelifecycle
  value: true
nodeLifecycle.monitorPeriod:
  means: How often heartbeats are looked at.
  source: kube-controller-manager defaults
  value: 5s
nodeLifecycle.gracePeriod:
  means: The silence after which a node is no longer Ready.
  source: "#126287"
  value: 40s
  changes:
    - {in: "1.32", to: 50s}
nodeLifecycle.taintDelay:
  means: From then until the NoExecute taint. A node that itself reports Ready=False gets it at the next look.
  source: "#120816"
  value: 5s
  changes:
    - {in: "1.34", to: 0s}
nodeLifecycle.evictsByTaint:
  means: Pods are evicted by their tolerations, and not after one timeout.
  source: pkg/controller/nodelifecycle
  value: false
  changes:
    - {in: "1.13", to: true}
nodeLifecycle.evictionTimeout:
  means: That timeout.
  source: kube-controller-manager defaults
  value: 5m0s
nodeLifecycle.evictionInterval:
  means: The least time between the evictions of two nodes.
  source: kube-controller-manager defaults
  value: 10s
nodeLifecycle.forceDeletes:
  means: An evicted pod on a dead node is removed once its grace period has passed.
  source: pkg/controller/node
  value: true
  changes:
    - {in: "1.5", to: false}
nodeLifecycle.outOfServiceAfter:
  means: How long a node is not Ready before it gets the out-of-service taint by itself.
  source: a strategy
  value: "off"

podGc.period:
  means: How often pods on deleted and out-of-service nodes are looked for.
  source: pkg/controller/podgc
  value: 20s
podGc.quarantine:
  means: How long a Node must be missing before its pods are removed.
  source: pkg/controller/podgc; recorded on 1.20.3, the release is assumed
  value: 0s
  changes:
    - {in: "1.17", to: 40s}

nodeRemoval.waitsForDetach:
  means: A `shutdown` waits until the node has no attachment that is due to be detached, as long as `forceDetach.after` at most.
  source: kubernetes-sigs/karpenter#1294
  value: false

scheduler.countsAttachments:
  means: VolumeAttachments that no pod explains count against a node's attach limit.
  source: "#127757"
  value: false
  changes:
    - {in: "1.32", to: true}
scheduler.qps:
  means: The scheduler's API requests a second.
  source: kube-scheduler defaults
  value: 50
scheduler.burst:
  means: The burst of that limit.
  source: kube-scheduler defaults
  value: 100
scheduler.bindTimeout:
  means: How long a pod that has been given a node waits for its volumes to be provisioned.
  source: kube-scheduler defaults
  value: 10m0s
scheduler.placesDaemons:
  means: A DaemonSet's pods go through the scheduler, each tied to its node.
  source: the feature gate ScheduleDaemonSetPods
  value: false
  changes:
    - {in: "1.12", to: true}
scheduler.maxPods:
  means: The pods that it puts on one node. 0 is no limit; a real kubelet's default is 110.
  source: volsim
  value: 0

workloads.countsTerminating:
  means: A ReplicaSet's status counts its terminating pods, so a Recreate rollout goes on once they have stopped. Otherwise it waits until they are gone.
  source: the feature gate DeploymentReplicaSetTerminatingReplicas
  value: false
  changes:
    - {in: "1.35", to: true}
workloads.reactionTime:
  means: From a write until the scheduler, or a workload or node controller, has acted on it. Their own writes take no further time.
  source: fitted to 1.24.3 to 1.34.3 on a busy machine, where a kubelet saw a pod's successor 100 to 280 ms after its removal
  value: 5ms..140ms
workloads.qps:
  means: API requests a second of the workload controllers, taken together.
  source: kube-controller-manager defaults
  value: 20
workloads.burst:
  means: The burst of that limit.
  source: kube-controller-manager defaults
  value: 30
workloads.waitsForDeletingClaim:
  means: A StatefulSet makes no pod while one of its claims is being deleted.
  source: "`createPersistentVolumeClaims`; the release is assumed"
  value: false
  changes:
    - {in: "1.21", to: true}
workloads.remakesClaims:
  means: A StatefulSet makes the missing claims of a Pending pod.
  source: "#113270"
  value: false
  changes:
    - {in: "1.27", to: true}
workloads.jobBackoffInitial:
  means: How long a Job waits after a failed pod. It doubles with each further one.
  source: pkg/controller/job
  value: 10s
workloads.jobBackoffCap:
  means: The longest such wait.
  source: pkg/controller/job
  value: 6m0s
  changes:
    - {in: "1.28", to: 10m0s}
workloads.replacesSucceeded:
  means: A StatefulSet or DaemonSet replaces a pod that has Succeeded, and not only one that has Failed.
  source: "`processReplica`; read in 1.26.4, 1.27.9 and 1.28.15, the other patch levels are assumed"
  value: false
  changes:
    - {in: "1.29", to: true, backports: ["1.27.9", "1.28.5"]}
workloads.replacesStoppedDaemon:
  means: A DaemonSet replaces a deleted pod once its phase is terminal, and not once it is gone.
  source: "`getNodesToDaemonPods`"
  value: false
  changes:
    - {in: "1.28", to: true, backports: ["1.27.1"]}
workloads.jobBatchPeriod:
  means: How long a Job's sync waits after a change of one of its pods.
  source: "`SyncJobBatchPeriod`; the release is that of the gate JobReadyPods"
  value: 0s
  changes:
    - {in: "1.24", to: 1s}

api.latency:
  means: The time of one API request.
  source: measured on 1.34.3
  value: 2ms..10ms
api.watchLag:
  means: From a write until a watcher sees it.
  source: measured on 1.34.3
  value: 1ms..10ms
api.timeout:
  means: How long a request that gets no answer takes to fail.
  source: the kubelet's heartbeat client
  value: 10s
api.reconnectLimit:
  means: The longest that a kubelet's watches take to resume after a partition. They take no longer than they have been held up.
  source: the cap of the reflector's backoff in client-go. The even spread below it is assumed
  value: 30s

kernel.busyInAnyNamespace:
  means: A mount point in any namespace cannot be removed or renamed.
  source: Linux before 3.18; RHEL 7 with `fs.may_detach_mounts=0`
  value: false
kernel.hasStatx:
  means: The kernel can say whether a path is the root of a mount.
  source: Linux 5.8
  value: true
kernel.selinux:
  means: SELinux is enforced, so volumes need their pod's label.
  source: the kernel profile
  value: false

storage.driver:
  means: The CSI driver's name for provisioned volumes.
  source: the storage profile
  value: ebs.csi.aws.com
storage.attachRequired:
  means: Volumes must be attached before they are mounted.
  source: the storage profile
  value: true
storage.stages:
  means: The driver mounts a volume once for each node, and binds that into pods.
  source: the storage profile
  value: true
storage.republishes:
  means: The driver asks for NodePublishVolume at every pod sync.
  source: the storage profile
  value: false
storage.appliesFsGroup:
  means: The driver sets group ownership, so the kubelet does not walk the volume.
  source: the storage profile
  value: false
storage.attachTime:
  means: The time of an attach.
  source: the storage profile
  value: 4s..6s
storage.detachTime:
  means: The time of a detach.
  source: the storage profile
  value: 8s..12s
storage.refusalTime:
  means: The time of a call that is refused or has nothing to do.
  source: the storage profile
  value: 100ms..300ms
storage.stageTime:
  means: The time of NodeStageVolume, or of an in-tree device mount.
  source: the storage profile
  value: 200ms..800ms
storage.publishTime:
  means: The time of NodePublishVolume, or of an in-tree pod mount.
  source: the storage profile
  value: 3ms..20ms
storage.unpublishTime:
  means: The time of undoing that.
  source: the storage profile
  value: 3ms..20ms
storage.unstageTime:
  means: The time of NodeUnstageVolume, or of an in-tree device unmount.
  source: the storage profile
  value: 50ms..200ms
storage.fenceTime:
  means: The time to cut a node off from a volume.
  source: the storage profile
  value: 5s..10s
storage.exclusive:
  means: The backend refuses to attach a volume that another node has, unless it is ReadWriteMany or ReadOnlyMany. A PersistentVolume that names a cloud disk or `storage.driver` is not shared by saying ReadWriteMany, unless it is a CSI block volume or its handle is a URL.
  source: the storage profile
  value: true
storage.detachCutsAccess:
  means: A detach breaks the node's mounts. Otherwise they go on writing.
  source: the storage profile
  value: true
storage.holdsWhileStopping:
  means: A detach from a stopping machine ends only when the machine is gone.
  source: the storage profile
  value: true
storage.locks:
  means: While a call works on a volume, the driver answers others with Aborted.
  source: the storage profile
  value: true
storage.oneUpdatePerNode:
  means: A machine's attaches and detaches run one after another.
  source: the storage profile
  value: false
storage.releasesDevice:
  means: Unstaging also releases the device, which fails while any namespace mounts it.
  source: the storage profile
  value: false
storage.refusesSecondClient:
  means: Staging fails while another node has the volume mounted.
  source: the storage profile
  value: false
storage.servedBy:
  means: What serves a mount. With `plugin`, a FUSE process does, which ends with the node plugin or at unstage.
  source: the storage profile
  value: kernel
storage.remakesBrokenMounts:
  means: The driver replaces a staging mount that is broken or whose device is gone.
  source: the storage profile
  value: false
storage.listsAttachments:
  means: The driver can list attachments, so the attacher repairs VolumeAttachments that are wrong.
  source: the storage profile
  value: false
storage.qps:
  means: The cloud API's requests a second; more are refused. 0 is no limit.
  source: the storage profile
  value: 0
storage.burst:
  means: The burst of that limit.
  source: the storage profile
  value: 100
storage.files:
  means: The files on a volume, which `fsGroup` walks.
  source: the storage profile
  value: 100
storage.timePerFile:
  means: The time to change one file's ownership.
  source: assumed, from 7 to 10 minutes for about a million files (google/syzkaller#7683)
  value: 500µs
storage.fsGroupPolicy:
  means: "For which volumes the kubelet applies `fsGroup`: the CSIDriver's field of that name."
  source: the storage profile
  value: ReadWriteOnceWithFSType
storage.seLinuxMount:
  means: "The driver can mount with an SELinux label: the CSIDriver's field of that name."
  source: the storage profile
  value: false
storage.hasDefaultFsType:
  means: A provisioned volume has an `fsType` even if its class names none.
  source: the storage profile
  value: true
storage.topology:
  means: "Which nodes can reach a provisioned volume: any, those of one zone, or one node. With `node` the volume is a directory on that node."
  source: the storage profile
  value: zone
storage.createTime:
  means: The time of CreateVolume.
  source: the storage profile
  value: 1s..4s
storage.deleteTime:
  means: The time of DeleteVolume.
  source: the storage profile
  value: 200ms..1s
storage.expansion:
  means: "When the backend can grow a volume: never, only while it is not attached, or at any time."
  source: the storage profile
  value: online
storage.expandTime:
  means: The time of ControllerExpandVolume.
  source: the storage profile
  value: 2s..6s
storage.expandsOnNode:
  means: A filesystem must then be grown on its node.
  source: the storage profile
  value: true
storage.nodeExpandTime:
  means: The time of NodeExpandVolume.
  source: the storage profile
  value: 200ms..1s
storage.sizeLimitGib:
  means: The largest volume in GiB. A larger one is refused with OutOfRange. 0 is no limit.
  source: the storage profile
  value: 0
storage.batchDelay:
  means: "With `oneUpdatePerNode`: a machine's update waits this long, and takes in all attaches, or all detaches, that came before it began."
  source: the storage profile
  value: "off"
storage.stacksMounts:
  means: A publish does not look whether its target is mounted, so a second one mounts on top.
  source: the storage profile
  value: false
storage.refusesSecondPublish:
  means: A publish fails while the volume is published for another pod on the node.
  source: the storage profile
  value: false
storage.sharesFilesystems:
  means: The driver provisions a ReadWriteMany filesystem. Drivers of disks refuse that, and share only raw blocks.
  source: the storage profile
  value: true
storage.staysStale:
  means: A mount that its server broke stays stale when the server is back. Only a new mount works.
  source: the storage profile
  value: false

messages.uniqueName:
  means: Messages name a volume in the `UniqueName` form.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.7", to: true}
messages.structuredKey:
  means: An operation's key is printed as a struct.
  source: pkg/volume/util/nestedpendingoperations
  value: false
  changes:
    - {in: "1.18", to: true}
messages.quotedError:
  means: The error in the line about a failed operation is quoted.
  source: pkg/util/goroutinemap/exponentialbackoff
  value: false
  changes:
    - {in: "1.9", to: true}
    - {in: "1.22", to: false}
messages.mountWait:
  means: The text of a mount wait that timed out.
  source: pkg/kubelet/volumemanager/volume_manager.go
  value: one-list
  changes:
    - {in: "1.10", to: two-lists}
    - {in: "1.16", to: condition}
    - {in: "1.27", to: three-lists}
    - {in: "1.28", to: deadline}
messages.publishPrefix:
  means: A failed publish is introduced by `mounter.SetupAt failed`.
  source: recorded on 1.17.5; the release is assumed
  value: true
  changes:
    - {in: "1.18", to: false}
messages.syncError:
  means: The FailedSync event carries the error.
  source: pkg/kubelet/pod_workers.go
  value: true
  changes:
    - {in: "1.7", to: false}
messages.structuredKubelet:
  means: The kubelet logs a quoted message followed by `key="value"` pairs.
  source: recorded on 1.17.5 and 1.34; the release is assumed
  value: false
  changes:
    - {in: "1.21", to: true}
messages.structuredController:
  means: The attach/detach controller logs a quoted message followed by `key="value"` pairs.
  source: recorded on 1.34; the release is assumed
  value: false
  changes:
    - {in: "1.27", to: true}
messages.monotonicClock:
  means: The time of a retry is logged with `m=+SECONDS`, the age of the process.
  source: Go 1.9; the release is assumed
  value: false
  changes:
    - {in: "1.9", to: true}
messages.namesHolders:
  means: The Multi-Attach event names the pods that hold the volume.
  source: "#56288"
  value: false
  changes:
    - {in: "1.10", to: true}

events.onWaitTimeout:
  means: A mount wait that times out raises FailedMount.
  source: pkg/kubelet/kubelet.go
  value: true
  changes:
    - {in: "1.28", to: false}
events.onFailedMount:
  means: Each failed MountVolume raises FailedMount.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.4", to: true}
events.onFailedSync:
  means: Each failed pod sync raises FailedSync.
  source: pkg/kubelet/pod_workers.go
  value: true
  changes:
    - {in: "1.9", to: false}
events.onMounted:
  means: A first mount raises SuccessfulMountVolume.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.7", to: true}
    - {in: "1.11", to: false}
events.onAttached:
  means: An attach raises SuccessfulAttachVolume.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.10", to: true}
events.onSlowOwnership:
  means: A long ownership walk raises VolumePermissionChangeInProgress.
  source: pkg/volume/volume_linux.go
  value: false
  changes:
    - {in: "1.33", to: true}
events.onKubeletAttach:
  means: The kubelet's own attach raises an event when it fails.
  source: recorded on 1.17.5 and 1.34.3; the release between is assumed
  value: false
  changes:
    - {in: "1.24", to: true}
events.onOrphanKilled:
  means: Stopping the containers of a pod that went while the kubelet was down raises Killing.
  source: recorded on 1.17.5 and 1.34.3; the release between is assumed
  value: false
  changes:
    - {in: "1.22", to: true}
events.onLostNode:
  means: The Ready pods of a node that has gone silent get NodeNotReady.
  source: pkg/controller/util/node; recorded on 1.20.3, the release is assumed
  value: false
  changes:
    - {in: "1.19", to: true}
events.attachReason:
  means: A failed attach raises FailedAttachVolume, and not FailedMount.
  source: pkg/volume/util/operationexecutor
  value: false
  changes:
    - {in: "1.10", to: true}
events.spamFilter:
  means: "`--format events` combines similar events, and sends 25 for each source and object, then one in five minutes."
  source: client-go tools/record; the release is assumed
  value: false
  changes:
    - {in: "1.8", to: true}

findings.patience:
  means: How long something must have been stuck, at the end of a run, to be a finding.
  source: volsim
  value: 5m0s

limits.events:
  means: The engine events after which a run is cut short.
  source: volsim
  value: 200000000
limits.pods:
  means: The pods ever created after which a run is cut short.
  source: volsim
  value: 1000000
limits.mounts:
  means: The mounts on one node, in all its namespaces, after which a run is cut short.
  source: volsim
  value: 2000000
