apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [job.yaml, server.yaml]
images:
  - name: theseus
    newName: registry.example.com/theseus # where you pushed the Dockerfile's image
    newTag: "1"
