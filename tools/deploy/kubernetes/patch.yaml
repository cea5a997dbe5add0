# Adds redial to a Deployment whose image stays as it is. Set the two marked names, then:
#   kubectl apply -f configmap.yaml
#   kubectl patch deployment NAME --patch-file patch.yaml
spec:
  template:
    spec:
      initContainers:
        - name: redial
          image: registry.example.com/redial # yours: ../Dockerfile on any glibc image that has cp
          command: [cp, /usr/local/lib/redial/libredial.so, /opt/redial/]
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: redial-library, mountPath: /opt/redial}
      containers:
        - name: app # your container's name
          env:
            - {name: LD_PRELOAD, value: /opt/redial/libredial.so}
            - {name: REDIAL_CONFIG, value: /etc/redial/redial.ini}
          securityContext:
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: redial-library, mountPath: /opt/redial, readOnly: true}
            # The whole folder: a subPath mount is never updated.
            - {name: redial-config, mountPath: /etc/redial, readOnly: true}
      volumes:
        - {name: redial-library, emptyDir: {}}
        - {name: redial-config, configMap: {name: redial}}
