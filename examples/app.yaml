# Plain manifests, as Helm would render them. Without a Scenario document, volsim runs its standard drill.
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
        - name: shop
          image: shop:1.0
          volumeMounts:
            - {name: uploads, mountPath: /var/lib/shop}
            - {name: config, mountPath: /etc/shop}
      volumes:
        - {name: uploads, persistentVolumeClaim: {claimName: uploads}}
        - {name: config, configMap: {name: shop}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: uploads}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data: {shop.toml: 'currency = "EUR"'}
