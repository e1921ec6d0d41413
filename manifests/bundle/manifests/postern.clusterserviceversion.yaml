---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "hypershift.openshift.io/v1beta1",
          "kind": "HostedCluster",
          "metadata": {
            "name": "orders"
          },
          "spec": {
            "dns": {
              "baseDomain": "example.com"
            },
            "networking": {
              "machineNetwork": [
                {
                  "cidr": "10.20.0.0/16"
                }
              ]
            },
            "platform": {
              "aws": {
                "cloudProviderConfig": {
                  "subnet": {
                    "id": "subnet-0a1b2c3d4e5f60701"
                  },
                  "vpc": "vpc-0a1b2c3d4e5f60718"
                },
                "endpointAccess": "Private",
                "region": "us-east-1",
                "resourceTags": [
                  {
                    "key": "team",
                    "value": "orders"
                  }
                ],
                "rolesRef": {
                  "controlPlaneOperatorARN": "arn:aws:iam::111122223333:role/orders-postern"
                }
              },
              "type": "AWS"
            },
            "services": [
              {
                "service": "APIServer",
                "servicePublishingStrategy": {
                  "route": {
                    "hostname": "api-orders.example.com"
                  },
                  "type": "Route"
                }
              },
              {
                "service": "OAuthServer",
                "servicePublishingStrategy": {
                  "route": {
                    "hostname": "oauth-orders.example.com"
                  },
                  "type": "Route"
                }
              },
              {
                "service": "Konnectivity",
                "servicePublishingStrategy": {
                  "type": "Route"
                }
              },
              {
                "service": "Ignition",
                "servicePublishingStrategy": {
                  "type": "Route"
                }
              }
            ]
          }
        },
        {
          "apiVersion": "hypershift.openshift.io/v1beta1",
          "kind": "NodePool",
          "metadata": {
            "name": "orders-workers"
          },
          "spec": {
            "clusterName": "orders",
            "platform": {
              "aws": {
                "subnet": {
                  "id": "subnet-0a1b2c3d4e5f60701"
                }
              },
              "type": "AWS"
            }
          }
        },
        {
          "apiVersion": "network.hypershift.openshift.io/v1alpha1",
          "kind": "EndpointService",
          "metadata": {
            "name": "example"
          },
          "spec": {
            "allowedPrincipals": [
              "arn:aws:iam::111122223333:role/orders-postern"
            ],
            "aws": {
              "region": "us-east-1"
            },
            "loadBalancer": "private-router-0123456789abcdef.elb.us-east-1.amazonaws.com",
            "ownerID": "writtenbyhand01",
            "platform": "AWS"
          }
        },
        {
          "apiVersion": "network.hypershift.openshift.io/v1alpha1",
          "kind": "PrivateEndpoint",
          "metadata": {
            "name": "example"
          },
          "spec": {
            "allowedCIDRs": [
              "10.20.0.0/16"
            ],
            "network": {
              "aws": {
                "region": "us-east-1",
                "roleARN": "arn:aws:iam::111122223333:role/orders-postern",
                "vpc": "vpc-0a1b2c3d4e5f60718"
              },
              "platform": "AWS"
            },
            "ownerID": "writtenbyhand01",
            "ports": [
              443,
              6443
            ],
            "serviceName": "com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0",
            "subnets": [
              "subnet-0a1b2c3d4e5f60701"
            ]
          }
        },
        {
          "apiVersion": "network.hypershift.openshift.io/v1alpha1",
          "kind": "PrivateDNS",
          "metadata": {
            "name": "example"
          },
          "spec": {
            "endpointRef": {
              "name": "example"
            },
            "network": {
              "aws": {
                "region": "us-east-1",
                "roleARN": "arn:aws:iam::111122223333:role/orders-postern",
                "vpc": "vpc-0a1b2c3d4e5f60718"
              },
              "platform": "AWS"
            },
            "ownerID": "writtenbyhand01",
            "zones": [
              {
                "name": "example.hypershift.local",
                "records": [
                  "api.example.hypershift.local"
                ]
              }
            ]
          }
        },
        {
          "apiVersion": "dns.cav.enablers.ob/v1alpha2",
          "kind": "ClusterZone",
          "metadata": {
            "name": "corp.example"
          },
          "spec": {
            "allowedNamespaces": {
              "names": [
                "shop"
              ]
            },
            "kind": "Native",
            "nameservers": [
              "dns-a.corp.example",
              "dns-b.corp.example"
            ]
          }
        },
        {
          "apiVersion": "dns.cav.enablers.ob/v1alpha2",
          "kind": "ClusterRRset",
          "metadata": {
            "name": "corp-soa"
          },
          "spec": {
            "name": "corp.example.",
            "records": [
              "dns-a.corp.example. hostmaster.corp.example. 1 7200 900 1209600 300"
            ],
            "ttl": 3600,
            "type": "SOA",
            "zoneRef": {
              "kind": "ClusterZone",
              "name": "corp.example"
            }
          }
        },
        {
          "apiVersion": "dns.cav.enablers.ob/v1alpha2",
          "kind": "Zone",
          "metadata": {
            "name": "shop.corp.example"
          },
          "spec": {
            "kind": "Native",
            "nameservers": [
              "dns-a.corp.example",
              "dns-b.corp.example"
            ]
          }
        },
        {
          "apiVersion": "dns.cav.enablers.ob/v1alpha2",
          "kind": "RRset",
          "metadata": {
            "name": "soa"
          },
          "spec": {
            "name": "shop.corp.example.",
            "records": [
              "dns-a.corp.example. hostmaster.corp.example. 1 7200 900 1209600 60"
            ],
            "ttl": 3600,
            "type": "SOA",
            "zoneRef": {
              "kind": "Zone",
              "name": "shop.corp.example"
            }
          }
        },
        {
          "apiVersion": "dns.cav.enablers.ob/v1alpha2",
          "kind": "PowerDNSServer",
          "metadata": {
            "name": "external"
          },
          "spec": {
            "allowedNamespaces": {},
            "url": "https://powerdns.dmz.example:8081"
          }
        },
        {
          "apiVersion": "network.hypershift.openshift.io/v1alpha1",
          "kind": "PrivateAccess",
          "metadata": {
            "name": "acme"
          },
          "spec": {
            "network": {
              "aws": {
                "roleARN": "arn:aws:iam::111122223333:role/acme-postern",
                "subnets": [
                  "subnet-0b2c3d4e5f6071801"
                ],
                "vpc": "vpc-0b2c3d4e5f6071829"
              }
            },
            "routes": [
              {
                "backend": {
                  "name": "acme",
                  "port": 6443
                },
                "name": "api"
              },
              {
                "backend": {
                  "name": "acme",
                  "port": 8132
                },
                "listenPort": 8132,
                "name": "konnectivity"
              }
            ]
          }
        },
        {
          "apiVersion": "network.hypershift.openshift.io/v1alpha1",
          "kind": "SharedRouter",
          "metadata": {
            "name": "fleet"
          },
          "spec": {
            "allowedNamespaces": [
              "default",
              "team-*"
            ],
            "platform": "AWS",
            "ports": [
              8132
            ]
          }
        }
      ]
    capabilities: Seamless Upgrades
    categories: Networking
    containerImage: registry.invalid/postern:v0.2.0
    description: A private way in to hosted control planes, on AWS, GCP, Azure and
      on premises
    olm.skipRange: <0.2.0
    operatorframework.io/suggested-namespace: hypershift
    operators.operatorframework.io/internal-objects: '["endpointservices.network.hypershift.openshift.io","privateendpoints.network.hypershift.openshift.io","privatednses.network.hypershift.openshift.io"]'
  name: postern.v0.2.0
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions:
    owned:
    - description: ClusterRRset is a record set in a ClusterZone.
      displayName: ClusterRRset
      kind: ClusterRRset
      name: clusterrrsets.dns.cav.enablers.ob
      specDescriptors:
      - description: Comment is stored with the set, if the back end supports comments.
          If unset, an existing comment is kept, unless this object set it.
        displayName: Comment
        path: comment
      - description: DeletionPolicy Retain leaves the records in PowerDNS when this
          object is deleted. Unset means Delete.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: Name is absolute if it ends in a dot, and otherwise relative
          to the zone. It is immutable.
        displayName: Name
        path: name
      - description: 'Records are in zone-file syntax: TXT is quoted, and a host name
          ends in a dot, which CNAME and MX may omit.'
        displayName: Records
        path: records
      - description: TTL in seconds.
        displayName: Ttl
        path: ttl
      - description: Type of the records, such as A or TXT. Changing it swaps the
          set in one step.
        displayName: Type
        path: type
      - description: ZoneRef is the zone that holds the set. It is immutable.
        displayName: Zone Ref
        path: zoneRef
      statusDescriptors:
      - description: CommentApplied is true if the set's comment came from spec.comment,
          and so is deleted when that field is removed.
        displayName: Comment Applied
        path: commentApplied
      - description: CommentOmitted is true if the back end could not store spec.comment.
        displayName: Comment Omitted
        path: commentOmitted
      - description: Conditions holds Available. When that is false, its message says
          what Postern is waiting for or what to do, and either Reconciling or Stalled
          is true.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: DNSEntryName is the set's full name, with a final dot.
        displayName: Dns Entry Name
        path: dnsEntryName
      - description: HeldType is the type of the set that the object owns or borrows.
          It lags behind spec.type while a change of type fails.
        displayName: Held Type
        path: heldType
      - description: LastUpdateTime is when the set was last written to PowerDNS.
        displayName: Last Update Time
        path: lastUpdateTime
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: Ownership is Owned, Borrowed (already existed and matched the
          spec, and never changed or deleted) or None.
        displayName: Ownership
        path: ownership
      - description: SyncStatus is Succeeded, Pending or Failed. The Available condition
          says why.
        displayName: Sync Status
        path: syncStatus
      version: v1alpha2
    - description: ClusterZone is a PowerDNS zone that ClusterRRsets, and the RRsets
        of allowed namespaces, can write to.
      displayName: ClusterZone
      kind: ClusterZone
      name: clusterzones.dns.cav.enablers.ob
      specDescriptors:
      - description: AllowedNamespaces limits which namespaces may have RRsets in
          this zone, or Zones at or beneath its name. Unset allows all; empty allows
          none. ClusterRRsets are always allowed.
        displayName: Allowed Namespaces
        path: allowedNamespaces
      - description: Catalog is the catalog zone that lists this one. Unset leaves
          the zone in any catalog that it is in, unless this object put it there.
        displayName: Catalog
        path: catalog
      - description: DeletionPolicy Retain leaves the zone, with all its records and
          keys, in PowerDNS when this object is deleted. Unset means Delete.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: DNSSEC true signs the zone. False unsigns it, once the annotation
          dns.cav.enablers.ob/destroy-keys is "true". Unset leaves signing as it is.
        displayName: Dnssec
        path: dnssec
      - description: Kind is how the zone is replicated.
        displayName: Kind
        path: kind
      - description: Nameservers become the NS records of the apex, except in a Slave
          or Consumer zone. They have no final dot.
        displayName: Nameservers
        path: nameservers
      - description: 'Primaries are where a Slave or Consumer zone is transferred
          from: IP addresses, each with an optional port. Unset leaves them as they
          are.'
        displayName: Primaries
        path: primaries
      - description: ServerRef is the PowerDNSServer that has the zone. Unset means
          the server of PDNS_API_URL. A change is refused, in status, once the zone
          exists.
        displayName: Server Ref
        path: serverRef
      - description: SOAEditAPI is how PowerDNS raises the serial after a change.
        displayName: Soa edit api
        path: soa_edit_api
      statusDescriptors:
      - description: Account is the zone's account in PowerDNS. If that changes, the
          zone is treated as someone else's.
        displayName: Account
        path: account
      - description: Applied is part of the last applied spec. Postern uses it to
          tell a spec edit from a change made directly in PowerDNS.
        displayName: Applied
        path: applied
      - description: Catalog is the catalog zone that lists this one.
        displayName: Catalog
        path: catalog
      - description: Conditions holds Available. When that is false, its message says
          what Postern is waiting for or what to do, and either Reconciling or Stalled
          is true.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: DNSSEC is true if the zone is signed.
        displayName: Dnssec
        path: dnssec
      - description: DS holds the data of the DS records, with SHA-256 digests, that
          the parent of a signed zone should publish.
        displayName: Ds
        path: ds
      - description: EditedSerial is the serial that queries see, after SOA-EDIT.
        displayName: Edited serial
        path: edited_serial
      - description: ID is PowerDNS's identifier of the zone.
        displayName: Id
        path: id
      - description: Kind is how the zone is replicated.
        displayName: Kind
        path: kind
      - description: Masters are the primaries of a Slave zone.
        displayName: Masters
        path: masters
      - description: Name is the zone's name, with a final dot.
        displayName: Name
        path: name
      - description: NotifiedSerial is the serial that secondaries were last told
          of.
        displayName: Notified serial
        path: notified_serial
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: Ownership is Owned, Borrowed (already existed and matched the
          spec, and never changed or deleted) or None.
        displayName: Ownership
        path: ownership
      - description: Serial is the SOA serial.
        displayName: Serial
        path: serial
      - description: Server is the PowerDNSServer that has the zone. It is empty for
          the server of PDNS_API_URL.
        displayName: Server
        path: server
      - description: SyncStatus is Succeeded, Pending or Failed. The Available condition
          says why.
        displayName: Sync Status
        path: syncStatus
      version: v1alpha2
    - description: PowerDNSServer is a PowerDNS authoritative server that zones can
        choose with spec.serverRef.
      displayName: PowerDNSServer
      kind: PowerDNSServer
      name: powerdnsservers.dns.cav.enablers.ob
      specDescriptors:
      - description: AllowedNamespaces limits which namespaces may have Zones on this
          server, or RRsets in its ClusterZones. Unset allows all; empty allows none.
          ClusterZones and ClusterRRsets are always allowed.
        displayName: Allowed Namespaces
        path: allowedNamespaces
      - description: CABundle holds, in PEM, the authorities that sign the API's certificate.
          Unset means the system's.
        displayName: Ca Bundle
        path: caBundle
      - description: KeyName is the entry of the Secret powerdns-keys, in the operator's
          namespace, that holds the API key. Unset means this object's name. The operator
          reads it as a mounted file, for each request.
        displayName: Key Name
        path: keyName
      - description: ServerID is PowerDNS's name for itself in the API's paths. Unset
          means localhost.
        displayName: Server ID
        path: serverID
      - description: URL is the scheme, host and port of the API.
        displayName: Url
        path: url
      statusDescriptors:
      - description: Conditions holds Available, which is true if the API answers
          and accepts the key. While it is false, either Reconciling or Stalled is
          true.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: Version is the release of PowerDNS that last answered.
        displayName: Version
        path: version
      version: v1alpha2
    - description: RRset is a record set in a Zone of its namespace, or in a ClusterZone.
      displayName: RRset
      kind: RRset
      name: rrsets.dns.cav.enablers.ob
      specDescriptors:
      - description: Comment is stored with the set, if the back end supports comments.
          If unset, an existing comment is kept, unless this object set it.
        displayName: Comment
        path: comment
      - description: DeletionPolicy Retain leaves the records in PowerDNS when this
          object is deleted. Unset means Delete.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: Name is absolute if it ends in a dot, and otherwise relative
          to the zone. It is immutable.
        displayName: Name
        path: name
      - description: 'Records are in zone-file syntax: TXT is quoted, and a host name
          ends in a dot, which CNAME and MX may omit.'
        displayName: Records
        path: records
      - description: TTL in seconds.
        displayName: Ttl
        path: ttl
      - description: Type of the records, such as A or TXT. Changing it swaps the
          set in one step.
        displayName: Type
        path: type
      - description: ZoneRef is the zone that holds the set. It is immutable.
        displayName: Zone Ref
        path: zoneRef
      statusDescriptors:
      - description: CommentApplied is true if the set's comment came from spec.comment,
          and so is deleted when that field is removed.
        displayName: Comment Applied
        path: commentApplied
      - description: CommentOmitted is true if the back end could not store spec.comment.
        displayName: Comment Omitted
        path: commentOmitted
      - description: Conditions holds Available. When that is false, its message says
          what Postern is waiting for or what to do, and either Reconciling or Stalled
          is true.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: DNSEntryName is the set's full name, with a final dot.
        displayName: Dns Entry Name
        path: dnsEntryName
      - description: HeldType is the type of the set that the object owns or borrows.
          It lags behind spec.type while a change of type fails.
        displayName: Held Type
        path: heldType
      - description: LastUpdateTime is when the set was last written to PowerDNS.
        displayName: Last Update Time
        path: lastUpdateTime
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: Ownership is Owned, Borrowed (already existed and matched the
          spec, and never changed or deleted) or None.
        displayName: Ownership
        path: ownership
      - description: SyncStatus is Succeeded, Pending or Failed. The Available condition
          says why.
        displayName: Sync Status
        path: syncStatus
      version: v1alpha2
    - description: Zone is a PowerDNS zone that only the RRsets of its own namespace
        can write to.
      displayName: Zone
      kind: Zone
      name: zones.dns.cav.enablers.ob
      specDescriptors:
      - description: Catalog is the catalog zone that lists this one. Unset leaves
          the zone in any catalog that it is in, unless this object put it there.
        displayName: Catalog
        path: catalog
      - description: DeletionPolicy Retain leaves the zone, with all its records and
          keys, in PowerDNS when this object is deleted. Unset means Delete.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: DNSSEC true signs the zone. False unsigns it, once the annotation
          dns.cav.enablers.ob/destroy-keys is "true". Unset leaves signing as it is.
        displayName: Dnssec
        path: dnssec
      - description: Kind is how the zone is replicated.
        displayName: Kind
        path: kind
      - description: Nameservers become the NS records of the apex, except in a Slave
          or Consumer zone. They have no final dot.
        displayName: Nameservers
        path: nameservers
      - description: 'Primaries are where a Slave or Consumer zone is transferred
          from: IP addresses, each with an optional port. Unset leaves them as they
          are.'
        displayName: Primaries
        path: primaries
      - description: ServerRef is the PowerDNSServer that has the zone. Unset means
          the server of PDNS_API_URL. A change is refused, in status, once the zone
          exists.
        displayName: Server Ref
        path: serverRef
      - description: SOAEditAPI is how PowerDNS raises the serial after a change.
        displayName: Soa edit api
        path: soa_edit_api
      statusDescriptors:
      - description: Account is the zone's account in PowerDNS. If that changes, the
          zone is treated as someone else's.
        displayName: Account
        path: account
      - description: Applied is part of the last applied spec. Postern uses it to
          tell a spec edit from a change made directly in PowerDNS.
        displayName: Applied
        path: applied
      - description: Catalog is the catalog zone that lists this one.
        displayName: Catalog
        path: catalog
      - description: Conditions holds Available. When that is false, its message says
          what Postern is waiting for or what to do, and either Reconciling or Stalled
          is true.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: DNSSEC is true if the zone is signed.
        displayName: Dnssec
        path: dnssec
      - description: DS holds the data of the DS records, with SHA-256 digests, that
          the parent of a signed zone should publish.
        displayName: Ds
        path: ds
      - description: EditedSerial is the serial that queries see, after SOA-EDIT.
        displayName: Edited serial
        path: edited_serial
      - description: ID is PowerDNS's identifier of the zone.
        displayName: Id
        path: id
      - description: Kind is how the zone is replicated.
        displayName: Kind
        path: kind
      - description: Masters are the primaries of a Slave zone.
        displayName: Masters
        path: masters
      - description: Name is the zone's name, with a final dot.
        displayName: Name
        path: name
      - description: NotifiedSerial is the serial that secondaries were last told
          of.
        displayName: Notified serial
        path: notified_serial
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: Ownership is Owned, Borrowed (already existed and matched the
          spec, and never changed or deleted) or None.
        displayName: Ownership
        path: ownership
      - description: Serial is the SOA serial.
        displayName: Serial
        path: serial
      - description: Server is the PowerDNSServer that has the zone. It is empty for
          the server of PDNS_API_URL.
        displayName: Server
        path: server
      - description: SyncStatus is Succeeded, Pending or Failed. The Available condition
          says why.
        displayName: Sync Status
        path: syncStatus
      version: v1alpha2
    - description: 'HostedCluster requests private connectivity to a hosted control
        plane from its tenant''s network. A manifest written for HyperShift applies
        unchanged: fields not listed here are kept and ignored.'
      displayName: HostedCluster
      kind: HostedCluster
      name: hostedclusters.hypershift.openshift.io
      specDescriptors:
      - description: 'AutoNode is not supported, and causes a warning: Karpenter''s
          subnets get no endpoint.'
        displayName: Auto Node
        path: autoNode
      - description: Configuration says whether OAuth is switched off.
        displayName: Configuration
        path: configuration
      - description: 'ControllerAvailabilityPolicy sizes the router: SingleReplica
          runs one pod, and HighlyAvailable runs two. Unset means HighlyAvailable.'
        displayName: Controller Availability Policy
        path: controllerAvailabilityPolicy
      - description: DNS locates the hosted cluster's apps domain, which no private
          zone may hide.
        displayName: Dns
        path: dns
      - description: KubeAPIServerDNSName causes a warning unless it is one of the
          API server's host names.
        displayName: Kube APIServer DNSName
        path: kubeAPIServerDNSName
      - description: Networking holds the ranges that may reach the control plane.
        displayName: Networking
        path: networking
      - description: 'PausedUntil stops changes and drift repair: "true", or an RFC
          3339 time. It does not stop deletion.'
        displayName: Paused Until
        path: pausedUntil
      - description: Platform is where the tenant's network is.
        displayName: Platform
        path: platform
      - description: PrivateNetwork holds Postern's own settings. A key that is not
          listed under it is an error.
        displayName: Private Network
        path: privateNetwork
      - description: Services lists the control plane's services, and their host names.
          APIServer is required. Where a service is listed twice, the first entry
          counts.
        displayName: Services
        path: services
      statusDescriptors:
      - description: 'Conditions describe the object''s state. Start with Ready: when
          it is not true, its message says what Postern is waiting for or what to
          do.'
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: LastHandledReconcileAt is the value of the requestedAt annotation
          that the last reconcile saw.
        displayName: Last Handled Reconcile At
        path: lastHandledReconcileAt
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: PrivateNetwork describes what was built from the last valid spec.
        displayName: Private Network
        path: privateNetwork
      version: v1beta1
    - description: 'NodePool is a group of workers. Postern creates no machines: it
        reads a NodePool only to put an AWS endpoint in the workers'' subnets. Fields
        not listed here are kept and ignored.'
      displayName: NodePool
      kind: NodePool
      name: nodepools.hypershift.openshift.io
      specDescriptors:
      - description: ClusterName is the HostedCluster, in the same namespace, that
          the workers join.
        displayName: Cluster Name
        path: clusterName
      - description: Platform says where the workers run.
        displayName: Platform
        path: platform
      version: v1beta1
    - description: 'EndpointService offers a router''s internal load balancer to other
        networks: a VPC endpoint service on AWS, a service attachment on GCP, a Private
        Link Service on Azure. The hypershift-operator both writes and reconciles
        it.'
      displayName: EndpointService
      kind: EndpointService
      name: endpointservices.network.hypershift.openshift.io
      specDescriptors:
      - description: 'AllowedPrincipals is exactly who may connect: IAM principals
          on AWS, networks as projects/P/global/networks/N on GCP, subscription IDs
          on Azure. Connections from anywhere else are closed.'
        displayName: Allowed Principals
        path: allowedPrincipals
      - description: AWS is where a VPC endpoint service is created.
        displayName: Aws
        path: aws
      - description: Azure is where a Private Link Service is created.
        displayName: Azure
        path: azure
      - description: DeletionPolicy Orphan lets deletion finish when the resources
          cannot be removed, as when the identity is gone. Unset means Delete, which
          waits until they are.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: GCP is where a service attachment is created.
        displayName: Gcp
        path: gcp
      - description: LoadBalancer is the host name or address in the status of the
          router's internal Service. It is empty until the load balancer exists.
        displayName: Load Balancer
        path: loadBalancer
      - description: OwnerID tags every resource created for this object. It must
          be unique to one network of one cluster; a PrivateEndpoint and its PrivateDNS
          share it. Immutable once set.
        displayName: Owner ID
        path: ownerID
      - description: 'PausedUntil stops changes and drift repair: "true", or an RFC
          3339 time. It does not stop deletion.'
        displayName: Paused Until
        path: pausedUntil
      - description: Platform says which of aws, gcp and azure applies. Immutable
          once set.
        displayName: Platform
        path: platform
      - description: Ports are the TCP ports that the load balancer must forward.
          They are checked on GCP, where a forwarding rule cannot change its ports
          while a service attachment uses it.
        displayName: Ports
        path: ports
      - description: ReportConnections enables status.observed, which costs more calls
          to the cloud. A shared service always reports it.
        displayName: Report Connections
        path: reportConnections
      - description: RevokedEndpoints are the IDs of endpoints whose connections are
          closed although their principal is still allowed. An ID that is not connected
          to this service is ignored.
        displayName: Revoked Endpoints
        path: revokedEndpoints
      - description: Shared is set on the service of a SharedRouter.
        displayName: Shared
        path: shared
      statusDescriptors:
      - description: 'Conditions describe the object''s state. Start with Ready: when
          it is not true, its message says what Postern is waiting for or what to
          do.'
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: ID is the cloud's identifier of the service.
        displayName: Id
        path: id
      - description: Incarnation changes when the service is recreated under the same
          name.
        displayName: Incarnation
        path: incarnation
      - description: LastHandledReconcileAt is the value of the requestedAt annotation
          that the last reconcile saw.
        displayName: Last Handled Reconcile At
        path: lastHandledReconcileAt
      - description: Observed is the service's connections as last read from the cloud,
          if reportConnections or shared is set.
        displayName: Observed
        path: observed
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: ServiceName is what an endpoint connects to.
        displayName: Service Name
        path: serviceName
      version: v1alpha1
    - description: PrivateAccess lets a tenant's network reach Services of this namespace
        privately, through AWS PrivateLink, GCP Private Service Connect, Azure Private
        Link or an on-premises load balancer.
      displayName: PrivateAccess
      kind: PrivateAccess
      name: privateaccesses.network.hypershift.openshift.io
      specDescriptors:
      - description: ConfigureControlPlane lets Postern set that control plane's certificate
          names, endpoint, advertise address and agent host. An administrator must
          have bound the ClusterRole postern-configure-control-planes to the operator.
        displayName: Configure Control Plane
        path: configureControlPlane
      - description: Consumers are additional tenant networks, on the same cloud,
          that reach the same routes by the same names.
        displayName: Consumers
        path: consumers
      - description: ControlPlaneRef names a control plane in this namespace, from
          which Postern derives the routes.
        displayName: Control Plane Ref
        path: controlPlaneRef
      - description: DeletionPolicy says what deleting this object does to its resources.
          Unset means Delete.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: EndpointAccess says from where the routes can be reached. Unset
          means Private.
        displayName: Endpoint Access
        path: endpointAccess
      - description: HostedCluster is set by Postern on the PrivateAccess that it
          writes for a HostedCluster. Do not set it by hand.
        displayName: Hosted Cluster
        path: hostedCluster
      - description: LocalDomain is the parent of the private zone. A route answers
          at `<route>.<name>.<localDomain>`. Unset means hypershift.local. Set it
          if workers use systemd-resolved, which keeps .local for multicast DNS.
        displayName: Local Domain
        path: localDomain
      - description: Network is the tenant's network. Once resources exist there,
          it cannot be changed to another network.
        displayName: Network
        path: network
      - description: 'PausedUntil stops changes and drift repair: "true", or an RFC
          3339 time. It does not stop deletion.'
        displayName: Paused Until
        path: pausedUntil
      - description: PublicDNS configures how external-dns publishes the hostnames
          of every route.
        displayName: Public DNS
        path: publicDNS
      - description: Router configures the router's pods and load balancers.
        displayName: Router
        path: router
      - description: Routes lead to Services in this namespace. At least one is required,
          unless controlPlaneRef is set. An entry with the name of a derived route
          adjusts that route. The first route also takes clients that send an unknown
          server name, or none.
        displayName: Routes
        path: routes
      - description: SharedRouter names the SharedRouter that carries the private
          connections. If unset, the object gets a router, load balancer and endpoint
          service of its own. Changing it replaces each endpoint, which stops traffic
          until the new one is connected.
        displayName: Shared Router
        path: sharedRouter
      - description: TTL of the private records, in seconds. Unset means 60.
        displayName: Ttl
        path: ttl
      - description: ZoneScope says which private zones answer for the routes' hostnames.
          Unset means Hostname.
        displayName: Zone Scope
        path: zoneScope
      statusDescriptors:
      - description: AcceptedSpec is the last spec that was accepted. While a newer
          spec is refused, Postern keeps reconciling this one.
        displayName: Accepted Spec
        path: acceptedSpec
      - description: AppsDomain is a HostedCluster's application domain.
        displayName: Apps Domain
        path: appsDomain
      - description: 'Conditions describe the object''s state. Start with Ready: when
          it is not true, its message says what Postern is waiting for or what to
          do.'
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: ControlPlane says what the control plane of spec.controlPlaneRef
          still needs.
        displayName: Control Plane
        path: controlPlane
      - description: EndpointAccess is the access mode in force.
        displayName: Endpoint Access
        path: endpointAccess
      - description: Hostnames are the names that this object has reserved. A name
          that leaves the spec stays reserved until its records are gone.
        displayName: Hostnames
        path: hostnames
      - description: LastHandledReconcileAt is the value of the requestedAt annotation
          that the last reconcile saw.
        displayName: Last Handled Reconcile At
        path: lastHandledReconcileAt
      - description: LocalZone is the private zone that holds each route's local name.
        displayName: Local Zone
        path: localZone
      - description: Namespace holds the router, the control-plane-operator and their
          objects. The tenant's cloud identity must trust the ServiceAccount control-plane-operator
          in it.
        displayName: Namespace
        path: namespace
      - description: Networks is the inventory of networks in which resources may
          exist, spec.network first. An entry is saved before anything is created
          there, and is removed only after everything there is deleted.
        displayName: Networks
        path: networks
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: Platform is the platform of spec.network.
        displayName: Platform
        path: platform
      - description: Ports are the ports that the load balancers listen on.
        displayName: Ports
        path: ports
      - description: Routes gives each route's names and backend.
        displayName: Routes
        path: routes
      - description: Warnings describe settings that are valid but may not do what
          was meant.
        displayName: Warnings
        path: warnings
      - description: Zones are the private zones that answer for hostnames.
        displayName: Zones
        path: zones
      version: v1alpha1
    - description: 'PrivateDNS points names at a PrivateEndpoint: through private
        zones inside one tenant network, and through ExternalName Services for external-dns.
        The hypershift-operator, or a user, writes its spec; the namespace''s control-plane-operator
        writes its status.'
      displayName: PrivateDNS
      kind: PrivateDNS
      name: privatednses.network.hypershift.openshift.io
      specDescriptors:
      - description: DeletionPolicy Orphan lets deletion finish when the resources
          cannot be removed, as when the identity is gone. Unset means Delete, which
          waits until they are.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: EndpointRef is the PrivateEndpoint, in this namespace, that every
          name leads to.
        displayName: Endpoint Ref
        path: endpointRef
      - description: Network is the tenant network in which the zones resolve, and
          the identity that creates them.
        displayName: Network
        path: network
      - description: OwnerID tags every resource created for this object. It must
          be unique to one network of one cluster; a PrivateEndpoint and its PrivateDNS
          share it. Immutable once set.
        displayName: Owner ID
        path: ownerID
      - description: 'PausedUntil stops changes and drift repair: "true", or an RFC
          3339 time. It does not stop deletion.'
        displayName: Paused Until
        path: pausedUntil
      - description: PublicNames are the ExternalName Services to keep for external-dns.
        displayName: Public Names
        path: publicNames
      - description: RoutePublicNames are like PublicNames, for the routes of a PrivateAccess.
        displayName: Route Public Names
        path: routePublicNames
      - description: TTL of the private records, in seconds.
        displayName: Ttl
        path: ttl
      - description: Zones are the private zones and the records in them.
        displayName: Zones
        path: zones
      statusDescriptors:
      - description: 'Conditions describe the object''s state. Start with Ready: when
          it is not true, its message says what Postern is waiting for or what to
          do.'
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: LastHandledReconcileAt is the value of the requestedAt annotation
          that the last reconcile saw.
        displayName: Last Handled Reconcile At
        path: lastHandledReconcileAt
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: 'Target is what the names lead to: the endpoint''s name, or its
          addresses.'
        displayName: Target
        path: target
      - description: Zones are the zones that hold this object's records.
        displayName: Zones
        path: zones
      version: v1alpha1
    - description: 'PrivateEndpoint is the address of a control plane inside one tenant
        network: a VPC endpoint on AWS, a Private Service Connect endpoint on GCP,
        a Private Endpoint on Azure. The hypershift-operator, or a user, writes its
        spec; the namespace''s control-plane-operator writes its status.'
      displayName: PrivateEndpoint
      kind: PrivateEndpoint
      name: privateendpoints.network.hypershift.openshift.io
      specDescriptors:
      - description: Addresses are the load balancer's addresses, or its one host
          name. They are used on premises, where there is no endpoint service and
          the load balancer is the endpoint.
        displayName: Addresses
        path: addresses
      - description: AllowedCIDRs are the source ranges that the endpoint allows,
          on AWS. If empty, it allows the VPC's own ranges.
        displayName: Allowed CIDRs
        path: allowedCIDRs
      - description: DeletionPolicy Orphan lets deletion finish when the resources
          cannot be removed, as when the identity is gone. Unset means Delete, which
          waits until they are.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: Network is the tenant network of the endpoint, and the identity
          that creates it.
        displayName: Network
        path: network
      - description: OwnerID tags every resource created for this object. It must
          be unique to one network of one cluster; a PrivateEndpoint and its PrivateDNS
          share it. Immutable once set.
        displayName: Owner ID
        path: ownerID
      - description: 'PausedUntil stops changes and drift repair: "true", or an RFC
          3339 time. It does not stop deletion.'
        displayName: Paused Until
        path: pausedUntil
      - description: PinnedAddresses are addresses that the endpoint must have. If
          one is not available, the endpoint stalls. AWS takes one for each availability
          zone, and GCP and Azure one in all. Pinning an address that a live endpoint
          lacks moves the endpoint, which interrupts its connections.
        displayName: Pinned Addresses
        path: pinnedAddresses
      - description: Ports are the TCP ports that the endpoint allows, on AWS.
        displayName: Ports
        path: ports
      - description: PreferredAddresses are given to a new endpoint if they are available.
          They never move a live endpoint. They default to status.lastAddresses, so
          that a replaced endpoint keeps its addresses.
        displayName: Preferred Addresses
        path: preferredAddresses
      - description: ServiceIncarnation repeats the EndpointService's status.incarnation,
          so that a service that is recreated under the same name is noticed at once
          and not at the next resync.
        displayName: Service Incarnation
        path: serviceIncarnation
      - description: 'ServiceName is what to connect to: an EndpointService''s status.serviceName.
          While it is empty the endpoint waits. It is not used on premises.'
        displayName: Service Name
        path: serviceName
      - description: Subnets are candidates for the endpoint. On AWS they are IDs,
          of which one is used in each availability zone that the service covers.
          GCP takes one short name, and Azure one resource ID.
        displayName: Subnets
        path: subnets
      statusDescriptors:
      - description: Addresses are the endpoint's addresses in the tenant network.
        displayName: Addresses
        path: addresses
      - description: AliasZoneID is the Route 53 zone of DNSName, which an alias record
          must name.
        displayName: Alias Zone ID
        path: aliasZoneID
      - description: 'Conditions describe the object''s state. Start with Ready: when
          it is not true, its message says what Postern is waiting for or what to
          do.'
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: DNSName is the endpoint's own name, on AWS. When it is set, records
          point at it and not at the addresses.
        displayName: Dns Name
        path: dnsName
      - description: ID is the cloud's identifier of the endpoint. Postern deletes
          by owner ID, never by this value.
        displayName: Id
        path: id
      - description: LastAddresses are the addresses that the endpoint last had. They
          stay while it is being replaced.
        displayName: Last Addresses
        path: lastAddresses
      - description: LastHandledReconcileAt is the value of the requestedAt annotation
          that the last reconcile saw.
        displayName: Last Handled Reconcile At
        path: lastHandledReconcileAt
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      version: v1alpha1
    - description: SharedRouter is one router, one internal load balancer and one
        endpoint service for many clusters. A cluster joins by naming it in sharedRouter.
        On a cloud, the endpoint that a connection came through picks the cluster,
        so each cluster is reachable only from its own networks.
      displayName: SharedRouter
      kind: SharedRouter
      name: sharedrouters.network.hypershift.openshift.io
      specDescriptors:
      - description: AllowedNamespaces are the namespaces whose clusters may join,
          as names or as patterns such as team-*. If empty, every namespace may. A
          change does not remove a cluster that has already joined.
        displayName: Allowed Namespaces
        path: allowedNamespaces
      - description: LoadBalancer adjusts the router's Service.
        displayName: Load Balancer
        path: loadBalancer
      - description: MaxConnectionsPerMember is how many connections one member may
          have open through each router pod. Unset means 2000.
        displayName: Max Connections Per Member
        path: maxConnectionsPerMember
      - description: MaxMembers is how many clusters may join. Unset means 1000, which
          is also the maximum. Lowering it does not remove a cluster that has already
          joined.
        displayName: Max Members
        path: maxMembers
      - description: Placement says where the pods run. Each field that is set replaces
          the installation's.
        displayName: Placement
        path: placement
      - description: Platform is the platform of every member. It is immutable.
        displayName: Platform
        path: platform
      - description: Ports are the ports that the load balancer listens on besides
          443 and 6443. A member's listenPorts and extraPorts must be among them.
          A change replaces the pods.
        displayName: Ports
        path: ports
      - description: Replicas is the number of router pods. Unset means 2.
        displayName: Replicas
        path: replicas
      - description: TrustedSources are the CIDRs from which the router accepts a
          PROXY header. Whoever can connect from them can pose as any endpoint. Unset
          means the cloud's own addresses, which Postern reads. It is not used on
          premises.
        displayName: Trusted Sources
        path: trustedSources
      statusDescriptors:
      - description: Addresses are the load balancer's IP addresses, or else its one
          host name.
        displayName: Addresses
        path: addresses
      - description: 'Conditions describe the object''s state. Start with Ready: when
          it is not true, its message says what Postern is waiting for or what to
          do.'
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: LastHandledReconcileAt is the value of the requestedAt annotation
          that the last reconcile saw.
        displayName: Last Handled Reconcile At
        path: lastHandledReconcileAt
      - description: MemberCount is how many clusters have joined.
        displayName: Member Count
        path: memberCount
      - description: Members lists the clusters that have joined, that have asked
          to, and that are leaving, sorted by owner ID.
        displayName: Members
        path: members
      - description: Namespace holds the router's pods and objects.
        displayName: Namespace
        path: namespace
      - description: ObservedGeneration is the generation of the spec that this status
          describes.
        displayName: Observed Generation
        path: observedGeneration
      - description: RoomLeft is how many more clusters may join.
        displayName: Room Left
        path: roomLeft
      - description: ServiceIncarnation changes when the endpoint service is recreated
          under the same name.
        displayName: Service Incarnation
        path: serviceIncarnation
      - description: ServiceName is the endpoint service that members' endpoints connect
          to.
        displayName: Service Name
        path: serviceName
      - description: TrustedSources are the ranges from which a PROXY header is accepted
          now.
        displayName: Trusted Sources
        path: trustedSources
      version: v1alpha1
  description: |
    Postern gives a hosted Kubernetes control plane a private way in from its tenant's network: AWS PrivateLink,
    Google Private Service Connect, Azure Private Link, or PowerDNS zones on premises. It also serves
    PowerDNS-Operator's Zone and RRset API.

    ## Before you install

    Run `hypershift-operator install --check`. Where HyperShift runs, install `postern-beside-hypershift` instead: OLM would
    replace the CRDs that both define.

    ## Settings

    Give each flag of the operator as `POSTERN_<FLAG>` under the Subscription's `spec.config.env`.
    The operator does not start without `POSTERN_INSTALLATION_ID`.

    ## Before you uninstall

    Delete every HostedCluster and zone while the operator still runs, so that it can remove what it made for them.
  displayName: Postern
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZmlsbD0iIzM1NTA2YiIgZD0iTTQgOGgxMnY4aDEwVjhoMTJ2OGgxMFY4aDEydjUwSDQwVjQwYTggOCAwIDAgMC0xNiAwdjE4SDR6Ii8+PC9zdmc+Cg==
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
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
        serviceAccountName: hypershift-operator
      deployments:
      - label:
          app.kubernetes.io/name: hypershift-operator
          app.kubernetes.io/part-of: postern
        name: hypershift-operator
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
                  value: registry.invalid/postern:v0.2.0
                envFrom:
                - configMapRef:
                    name: hypershift-operator
                    optional: true
                - secretRef:
                    name: powerdns
                    optional: true
                image: registry.invalid/postern:v0.2.0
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
              serviceAccountName: hypershift-operator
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
      permissions:
      - rules:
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
        serviceAccountName: hypershift-operator
    strategy: deployment
  installModes:
  - supported: false
    type: OwnNamespace
  - supported: false
    type: SingleNamespace
  - supported: false
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  keywords:
  - hypershift
  - hosted control planes
  - privatelink
  - private service connect
  - dns
  - powerdns
  maturity: alpha
  minKubeVersion: 1.30.0
  provider:
    name: Postern
  relatedImages:
  - image: registry.invalid/postern:v0.2.0
    name: operator
  - image: docker.io/library/haproxy:3.2.27-alpine@sha256:7816a9801a6846b912bc37e48529808e2fa87c3c47992441940f68e393ebcfeb
    name: router
  replaces: postern.v0.1.0
  version: 0.2.0
