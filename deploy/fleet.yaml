# An Agones fleet of raid servers. Each plays for one group, and is replaced once they have left.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: secondwind
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 5520
          protocol: UDP
      health:
        initialDelaySeconds: 5
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "5521"
        spec:
          securityContext:
            fsGroup: 10001
          containers:
            - name: secondwind
              # Build deploy/Dockerfile, push it to your registry, and name it here.
              image: registry.example.com/secondwind:0.1.0
              args:
                - serve
                - outpost
                - --bind=0.0.0.0:5520
                - --admin=0.0.0.0:5521
                - --log-format=json
                - --stop-when-empty=300
              resources:
                requests: { cpu: 250m, memory: 128Mi }
                limits: { memory: 512Mi }
              volumeMounts:
                - { name: data, mountPath: /data }
          volumes:
            - { name: data, emptyDir: {} }
