---
# Source: shop/templates/empty.yaml
---
# Source: shop/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  ports:
    - port: 80
---
# Source: shop/templates/pvc.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uploads
  namespace: shop
  annotations:
spec:
  accessModes:
    - "ReadWriteOnce"
  resources:
    requests:
      storage: "8Gi"
---
# Source: shop/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  namespace: shop
  labels: &labels
    app: shop
spec:
  replicas: 1
  selector:
    matchLabels: *labels
  template:
    metadata:
      creationTimestamp: null
      labels:
        <<: *labels
        tier: web
    spec:
      nodeSelector:
        kubernetes.io/os: linux
        disk: ssd
      securityContext:
        fsGroup: 1001
      containers:
        - name: shop
          image: "shop:1.20"
          volumeMounts:
            - name: uploads
              mountPath: /uploads
              subPath:
            - name: config
              mountPath: /etc/shop/shop.ini
              subPath: shop.ini
              readOnly: yes
      volumes:
        - name: uploads
          persistentVolumeClaim:
            claimName: uploads
        - name: config
          configMap:
            name: shop-config
            defaultMode: 0644
