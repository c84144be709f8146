//! A pod's spec, with the API server's defaults.

use std::sync::Arc;

use super::builder::Builder;
use super::containers::Annotations;
use super::object::{self, Id, Kind, Object};
use super::selectors::{self, PREFERRED, REQUIRED, Selector};
use super::{taints, workloads};
use crate::engine::Span;
use crate::ids::{NodeId, Path};
use crate::model::api::{
    FsGroup, PodSpec, PodVolume, Projection, RestartPolicy, VolumeMount, VolumeSource, WorkloadKind,
};
use crate::model::record::ObjectKind;
use crate::yaml::{Map, Node, Result};

const READ: &str = "containers initContainers volumes nodeName nodeSelector affinity tolerations restartPolicy \
    terminationGracePeriodSeconds securityContext automountServiceAccountToken serviceAccountName serviceAccount \
    priorityClassName priority";
const IRRELEVANT: &str = "dnsPolicy enableServiceLinks preemptionPolicy schedulerName imagePullSecrets hostname \
    subdomain hostNetwork hostPID hostIPC hostUsers hostAliases dnsConfig shareProcessNamespace \
    activeDeadlineSeconds readinessGates runtimeClassName overhead topologySpreadConstraints setHostnameAsFQDN os \
    schedulingGates resourceClaims resources ephemeralContainers hostnameOverride workloadRef";

const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

impl Builder<'_> {
    /// The spec of a pod, or of a workload's pods. `maker` is the kind of workload that they come from.
    pub fn pod_spec(&mut self, object: &Object, maker: Option<WorkloadKind>) -> Result<PodSpec> {
        let pod = object
            .pod()?
            .expect("only pods and workloads have a pod spec");
        let (metadata, spec) = (
            pod.map("metadata")?,
            pod.need("spec")?
                .map()?
                .vet(READ, IRRELEVANT, self.warnings)?,
        );
        let annotations = Annotations::read(metadata.map("annotations")?, spec)?;
        if object.id.kind != Kind::Pod {
            let mut misplaced = object.metadata()?.map("annotations")?.entries();
            if let Some((word, place, _)) = misplaced.find(|entry| entry.0.starts_with("volsim")) {
                return Err(place.error(format!(
                    "`{word}` is an annotation of pods; move it to `spec.template.metadata`"
                )));
            }
        }
        let is_job = maker == Some(WorkloadKind::Job);
        let policies = [
            ("Always", RestartPolicy::Always),
            ("OnFailure", RestartPolicy::OnFailure),
            ("Never", RestartPolicy::Never),
        ];
        let restart_policy = spec.choice("restartPolicy", &policies)?.unwrap_or_default();
        if is_job && restart_policy == RestartPolicy::Always {
            return Err(spec
                .node
                .error("a Job's pods must end; set `restartPolicy` to Never or OnFailure"));
        }
        let node = spec
            .filled("nodeName")
            .map(|name| self.nodes.find(name, name.text()?))
            .transpose()?;
        let mut volumes = self.pod_volumes(object, spec)?;
        let critical_class = matches!(
            spec.text("priorityClassName")?,
            Some("system-node-critical" | "system-cluster-critical")
        );
        let mut built = PodSpec {
            node,
            allowed_nodes: if node.is_none() {
                self.allowed_nodes(object, spec)?
            } else {
                None
            },
            one_per_node: self.one_per_node(spec, metadata.map("labels")?)?,
            tolerations: taints::tolerations(
                spec,
                maker == Some(WorkloadKind::DaemonSet),
                &mut self.names,
                self.warnings,
            )?,
            containers: self.containers(spec, &mut volumes, &annotations, is_job)?,
            volumes,
            restart_policy,
            grace: Span::from_secs(
                spec.number("terminationGracePeriodSeconds", 0..=u64::from(u32::MAX))?
                    .unwrap_or(30),
            ),
            fs_group: self.fs_group(spec.map("securityContext")?)?,
            critical: critical_class
                || spec
                    .parsed::<i64>("priority")?
                    .is_some_and(|priority| priority >= 2_000_000_000),
            is_csi_plugin: annotations.is_csi_plugin()?,
            revision: if object.id.kind == Kind::Pod {
                spec.node.fingerprint()
            } else {
                pod.node.fingerprint()
            },
        };
        self.add_token(&mut built, &object.id, spec)?;
        Ok(built)
    }

    fn fs_group(&mut self, context: Map<'_>) -> Result<Option<FsGroup>> {
        context.vet(
            "fsGroup fsGroupChangePolicy seLinuxOptions seLinuxChangePolicy",
            "runAsUser runAsGroup runAsNonRoot supplementalGroups supplementalGroupsPolicy sysctls seccompProfile \
             appArmorProfile windowsOptions",
            self.warnings,
        )?;
        self.warn_of_selinux(context);
        let policies = [("OnRootMismatch", true), ("Always", false)];
        let on_root_mismatch = context.choice("fsGroupChangePolicy", &policies)? == Some(true);
        Ok(context
            .number("fsGroup", 0..=u64::from(u32::MAX))?
            .map(|group| FsGroup {
                group,
                on_root_mismatch,
            }))
    }

    pub fn warn_of_selinux(&mut self, context: Map<'_>) {
        for field in ["seLinuxOptions", "seLinuxChangePolicy"] {
            if let Some(place) = context
                .get(field)
                .filter(|value| !value.as_map().is_some_and(Map::is_empty))
            {
                self.warnings.add(
                    place,
                    format!(
                        "SELinux (`{field}`) is not modelled; volumes are neither relabelled nor in conflict"
                    ),
                );
            }
        }
    }

    /// The nodes that the pod's selectors, and those of its volumes, allow.
    fn allowed_nodes(&mut self, object: &Object, spec: Map<'_>) -> Result<Option<Arc<[NodeId]>>> {
        let mut selectors = Selector::of_pod(spec)?;
        let own = [
            spec.get("nodeSelector"),
            spec.find(&["affinity", "nodeAffinity"]),
        ];
        let mut key: Vec<_> = own
            .iter()
            .map(|node| node.map_or(0, Node::fingerprint))
            .collect();
        let objects = self.objects;
        let affinity = |claim: &Id| {
            let volume = objects.get(&Id::new(Kind::Volume, "", self.bindings.get(claim)?))?;
            volume.fields().find(&["spec", "nodeAffinity", "required"])
        };
        let mut affinities = Vec::new();
        for volume in spec.maps("volumes")? {
            if let Some(claim) = volume.map("persistentVolumeClaim")?.text("claimName")? {
                affinities.extend(affinity(&Id::new(Kind::Claim, &object.id.namespace, claim)));
            }
        }
        if !self.bindings.is_empty() && object.id.kind == Kind::Workload(WorkloadKind::StatefulSet)
        {
            let claims = workloads::template_claims(object, workloads::replicas(object)?)?;
            let each: Vec<_> = claims
                .iter()
                .filter_map(|(claim, _)| affinity(claim))
                .collect();
            if each
                .iter()
                .all(|other| other.fingerprint() == each[0].fingerprint())
            {
                affinities.extend(each.first());
            } else {
                self.warnings.add(&object.node, "node affinity that differs between a StatefulSet's volumes is not modelled; its new pods may go to any node");
            }
        }
        for affinity in affinities {
            key.push(affinity.fingerprint());
            selectors.push(Selector::of_terms(affinity)?);
        }
        if selectors.is_empty() {
            return Ok(None);
        }
        let nodes = self.nodes;
        let allowed = self.placements.entry(key).or_insert_with(|| {
            nodes
                .plans
                .ids()
                .filter(|&node| {
                    selectors
                        .iter()
                        .all(|selector| selector.matches_node(nodes, node))
                })
                .collect()
        });
        if allowed.is_empty() {
            self.warnings.add(
                spec.node,
                format!(
                    "no node has the labels that {} and its volumes ask for; add them under `nodes`",
                    object.id
                ),
            );
        }
        Ok(Some(allowed.clone()))
    }

    fn one_per_node(&mut self, spec: Map<'_>, labels: Map<'_>) -> Result<bool> {
        let affinity =
            spec.map("affinity")?
                .only(["nodeAffinity", "podAffinity", "podAntiAffinity"])?;
        if let Some(term) = affinity.map("podAffinity")?.list(REQUIRED)?.first() {
            self.warnings.add(
                term,
                "required `podAffinity` is not modelled; the pod may go to any node",
            );
        }
        let mut one_per_node = false;
        for term in affinity
            .map("podAntiAffinity")?
            .only([REQUIRED, PREFERRED])?
            .maps(REQUIRED)?
        {
            if selectors::repels_own_kind(term, labels)? {
                one_per_node = true;
            } else {
                self.warnings.add(term.node, "`podAntiAffinity` is modelled only between one workload's pods, by hostname; this term is ignored");
            }
        }
        Ok(one_per_node)
    }

    /// As the ServiceAccount admission plugin does.
    fn add_token(&mut self, pod: &mut PodSpec, id: &Id, spec: Map<'_>) -> Result<()> {
        let account = spec
            .filled("serviceAccountName")
            .or(spec.filled("serviceAccount"))
            .map_or(Ok("default"), object::name)?;
        let account_object =
            self.objects
                .get(&Id::new(Kind::ServiceAccount, &id.namespace, account));
        let wish = spec
            .get("automountServiceAccountToken")
            .or_else(|| account_object?.fields().get("automountServiceAccountToken"));
        let path = Path::parse(TOKEN_PATH, &mut self.names);
        let has_one = pod
            .containers
            .iter()
            .flat_map(|container| &container.mounts)
            .any(|mount| mount.path == path);
        if has_one || !wish.map_or(Ok(true), Node::flag)? {
            return Ok(());
        }
        let (name, source) = if self.stack.cluster.settings.pod.projected_token {
            let files =
                ["token", "ca.crt", "namespace"].map(|file| Path::parse(file, &mut self.names));
            let name = format!("kube-api-access-{}", object::suffix(&id.to_string()));
            (
                self.names.intern(&name),
                VolumeSource::Projected(vec![Projection::Files(files.into())]),
            )
        } else {
            let text = format!("{account}-token-{}", object::suffix(&id.namespace));
            self.token_secrets
                .insert(Id::new(Kind::Secret, &id.namespace, &text));
            let name = self.names.intern(&text);
            (
                name,
                VolumeSource::Secret(Projection::Object {
                    kind: ObjectKind::Secret,
                    name,
                    items: Vec::new(),
                    optional: false,
                }),
            )
        };
        let mount = VolumeMount {
            volume: pod.volumes.len(),
            path,
            sub_path: Path::default(),
            read_only: true,
            propagation: None,
        };
        pod.volumes.push(PodVolume {
            name,
            source,
            used: true,
        });
        pod.containers
            .iter_mut()
            .for_each(|container| container.mounts.push(mount.clone()));
        Ok(())
    }
}
