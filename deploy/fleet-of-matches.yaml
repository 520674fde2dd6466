# An Agones fleet in which each server runs many raids. allocation.yaml asks it for one.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: secondwind-matches
spec:
  replicas: 2
  template:
    spec:
      ports:
        - { name: game, portPolicy: Dynamic, containerPort: 5520, protocol: UDP }
      lists:
        # The server keeps this list. Give it the same capacity as --matches.
        matches: { capacity: 50, values: [] }
      template:
        spec:
          # On SIGTERM the server lets its matches end, so this is the longest that a round may take.
          terminationGracePeriodSeconds: 1200
          securityContext:
            fsGroup: 10001
          containers:
            - name: secondwind
              # Build deploy/Dockerfile, push it to your registry, and name it here.
              image: registry.example.com/secondwind:0.1.0
              args: [serve, ridge, --matches=50, --bind=0.0.0.0:5520, --admin=0.0.0.0:5521, --log-format=json]
              resources:
                requests: { cpu: "1", memory: 256Mi }
              volumeMounts:
                - { name: data, mountPath: /data }
          volumes:
            - { name: data, emptyDir: {} }
