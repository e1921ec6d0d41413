# Written by `make generate`.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: hypershift-operator
rules:
- apiGroups:
  - hypershift.openshift.io
  resources:
  - hostedclusters
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - hypershift.openshift.io
  resources:
  - hostedclusters/status
  verbs:
  - patch
- apiGroups:
  - hypershift.openshift.io
  resources:
  - nodepools
  verbs:
  - list
  - watch
- apiGroups:
  - network.hypershift.openshift.io
  resources:
  - privateaccesses
  verbs:
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - configmaps
  - serviceaccounts
  - services
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - resourcequotas
  verbs:
  - create
  - delete
  - get
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
- apiGroups:
  - apps
  resources:
  - daemonsets
  - replicasets
  - statefulsets
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - batch
  resources:
  - cronjobs
  - jobs
  verbs:
  - list
- apiGroups:
  - controlplane.cluster.x-k8s.io
  resources:
  - k0smotroncontrolplanes
  - kamajicontrolplanes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - control-plane-operator
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - list
  - watch
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - rrsets
  - zones
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - hypershift.openshift.io
  resources:
  - awsendpointservices
  - azureprivatelinkservices
  - gcpprivateserviceconnects
  - hostedclusters
  - hostedcontrolplanes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k0smotron.io
  resources:
  - clusters
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - kamaji.clastix.io
  resources:
  - tenantcontrolplanes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - network.hypershift.openshift.io
  resources:
  - endpointservices
  - privatednses
  - privateendpoints
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - network.hypershift.openshift.io
  resources:
  - endpointservices/status
  - privateaccesses/status
  - privatednses/status
  - privateendpoints/status
  - sharedrouters/status
  verbs:
  - patch
- apiGroups:
  - network.hypershift.openshift.io
  resources:
  - privateaccesses
  - sharedrouters
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - networking.k8s.io
  resources:
  - networkpolicies
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - postern-shared-router
  resources:
  - clusterrolebindings
  - clusterroles
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - rolebindings
  - roles
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - route.openshift.io
  resources:
  - routes
  verbs:
  - get
  - list
  - watch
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
