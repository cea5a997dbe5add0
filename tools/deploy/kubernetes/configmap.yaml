# The policy. An edit reaches running pods once the kubelet has synced it, with no restart.
apiVersion: v1
kind: ConfigMap
metadata:
  name: redial
data:
  redial.ini: |
    [default]
    mode = observe
    log = stderr
