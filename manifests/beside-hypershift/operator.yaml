# Written by `make generate`.
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/part-of: postern
    pod-security.kubernetes.io/enforce: restricted
  name: postern
spec: {}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern
  namespace: postern
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: postern
subjects:
- kind: ServiceAccount
  name: postern
  namespace: postern
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-leader-election
  namespace: postern
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-leader-election
  namespace: postern
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: postern-leader-election
subjects:
- kind: ServiceAccount
  name: postern
  namespace: postern
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-dns-cluster-operator
rules:
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - clusterzones
  - clusterrrsets
  - zones
  - rrsets
  - powerdnsservers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-dns-platform-team
rules:
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - clusterzones
  - clusterrrsets
  - zones
  - rrsets
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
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
  - clusterzones/author
  - clusterrrsets/author
  - zones/author
  - rrsets/author
  verbs:
  - create
  - update
  - delete
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-dns-application-team
rules:
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - rrsets
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - rrsets/author
  verbs:
  - create
  - update
  - delete
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - zones
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-dns-zone-author
rules:
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - zones
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - dns.cav.enablers.ob
  resources:
  - zones/author
  verbs:
  - create
  - update
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-author
rules:
- apiGroups:
  - network.hypershift.openshift.io
  resources:
  - endpointservices
  - privateendpoints
  - privatednses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - network.hypershift.openshift.io
  resources:
  - privateaccesses
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - network.hypershift.openshift.io
  resources:
  - privateaccesses/author
  verbs:
  - create
  - update
  - delete
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-viewer
rules:
- apiGroups:
  - network.hypershift.openshift.io
  resources:
  - privateaccesses
  - sharedrouters
  - endpointservices
  - privateendpoints
  - privatednses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern-configure-control-planes
rules:
- apiGroups:
  - kamaji.clastix.io
  resources:
  - tenantcontrolplanes
  verbs:
  - patch
- apiGroups:
  - k0smotron.io
  resources:
  - clusters
  verbs:
  - patch
- apiGroups:
  - controlplane.cluster.x-k8s.io
  resources:
  - kamajicontrolplanes
  - k0smotroncontrolplanes
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: postern
  name: postern
rules:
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: hypershift-operator
    app.kubernetes.io/part-of: postern
  name: postern
  namespace: postern
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: hypershift-operator
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hypershift-operator
    spec:
      containers:
      - args:
        - run
        - --leader-elect
        - --token-dir=/var/run/secrets/postern
        - --health-probe-bind-address=:8081
        - --metrics-bind-address=:8080
        - --controllers=privateaccess,dns
        command:
        - /hypershift-operator
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: POSTERN_IMAGE
          value: postern
        envFrom:
        - configMapRef:
            name: postern
            optional: true
        - secretRef:
            name: powerdns
            optional: true
        image: postern
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: health
          periodSeconds: 20
          timeoutSeconds: 5
        name: operator
        ports:
        - containerPort: 8080
          name: metrics
        - containerPort: 8081
          name: health
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 50m
            memory: 128Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 65532
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /var/run/secrets/postern
          name: cloud-tokens
          readOnly: true
        - mountPath: /etc/powerdns-ca
          name: powerdns-ca
          readOnly: true
        - mountPath: /etc/powerdns-keys
          name: powerdns-keys
          readOnly: true
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: postern
      volumes:
      - name: cloud-tokens
        projected:
          sources:
          - serviceAccountToken:
              audience: sts.amazonaws.com
              path: aws
          - serviceAccountToken:
              audience: sts.googleapis.com
              path: gcp
          - serviceAccountToken:
              audience: api://AzureADTokenExchange
              path: azure
      - configMap:
          name: powerdns-ca
          optional: true
        name: powerdns-ca
      - name: powerdns-keys
        secret:
          optional: true
          secretName: powerdns-keys
