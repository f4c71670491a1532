apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - trimtab.yaml
images:
  - name: trimtab
    # Where you pushed the image.
    newName: trimtab
