---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: dns
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - clusterrrsets.dns.cav.enablers.ob
  - clusterzones.dns.cav.enablers.ob
  - rrsets.dns.cav.enablers.ob
  - zones.dns.cav.enablers.ob
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - clusterrrsets
  - rrsets
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - clusterrrsets/status
  - clusterzones/status
  - rrsets/status
  - zones/status
  verbs:
  - patch
  - update
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - clusterzones
  - zones
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - powerdnsservers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - powerdnsservers/status
  verbs:
  - patch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
