# Small faults for fixtures/interpreters/raycluster.yaml. Each must turn the interpreter suite red.
- name: ignores-hosts
  find: return replicas * (group.numOfHosts or 1)
  replace: return replicas
- name: no-hosts-by-default
  find: (group.numOfHosts or 1)
  replace: (group.numOfHosts or 0)
- name: ignores-minimum
  find: math.max(group.replicas or 0, group.minReplicas or 0)
  replace: group.replicas or group.minReplicas or 0
- name: one-replica-by-default
  find: math.max(group.replicas or 0,
  replace: math.max(group.replicas or 1,
- name: ignores-maximum
  find: math.min(replicas, group.maxReplicas or replicas)
  replace: replicas
- name: any-suspend-field-suspends-a-group
  find: if group.suspend then
  replace: if group.suspend ~= nil then
- name: ignores-suspended-cluster
  find: if spec.suspend or spec.idleSuspend then
  replace: if spec.idleSuspend then
- name: autoscaler-from-options-alone
  find: if spec.enableInTreeAutoscaling then
  replace: if spec.enableInTreeAutoscaling or spec.autoscalerOptions then
- name: autoscaler-in-megabytes
  find: memory = "512Mi"
  replace: memory = "512M"
- name: sidecars-end
  find: container.restartPolicy == "Always"
  replace: container.restartPolicy == "OnFailure"
- name: init-containers-run-alone
  find: joined(sidecars, {container})
  replace: '{container}'
- name: head-waits-for-itself
  find: spec, added, nil)
  replace: spec, added, {{name = "wait", resources = WAIT_FOR_HEAD}})
- name: drops-affinity
  find: affinity = pod.affinity,
  replace: ''
- name: names-one-byte-too-long
  find: NAME_BYTES = 32
  replace: NAME_BYTES = 33
- name: head-name-not-reserved
  find: local taken = {[HEAD_NAME] = true}
  replace: local taken = {}
- name: largest-by-text
  find: kube.getResourceQuantity(amount) > kube.getResourceQuantity(largest[name])
  replace: amount > (largest[name] or "")
- name: zero-with-requirements
  find: if total == 0 then return 0, nil end
  replace: ''
- name: head-not-counted
  find: return total, requirements
  replace: return total - 1, requirements
- name: unknown-is-healthy
  find: holds[condition.type] = condition.status == "True"
  replace: holds[condition.type] = condition.status ~= "False"
- name: misnames-replica-failure
  find: not holds.ReplicaFailure
  replace: not holds.RayClusterReplicaFailure
- name: health-remembers
  find: local holds = {}
  replace: holds = holds or {}
- name: reflects-nothing-without-status
  find: return cluster.status or {}
  replace: return cluster.status
- name: overflows
  find: math.min((sum[name] or 0) + status[name], INT32_MAX)
  replace: (sum[name] or 0) + status[name]
- name: forgets-tpus
  find: ', "desiredTPU"}'
  replace: '}'
- name: skips-silent-members
  find: table.insert(statuses, item.status or {})
  replace: if item.status then table.insert(statuses, item.status) end
- name: failure-takes-all-members
  find: '{ReplicaFailure = true, RayClusterSuspending = true}'
  replace: '{RayClusterSuspending = true}'
- name: latest-condition-wins
  find: '{rank[condition.status], condition.lastTransitionTime,'
  replace: '{condition.lastTransitionTime, rank[condition.status],'
- name: reason-with-spaces
  find: '"MemberNotReporting"'
  replace: '"Member not reporting"'
- name: first-state-wins
  find: if status.state ~= sum.state then sum.state = nil end
  replace: ''
- name: last-update-of-last-member
  find: greater(sum.lastUpdateTime, status.lastUpdateTime)
  replace: status.lastUpdateTime or sum.lastUpdateTime
- name: sums-generations
  find: math.min(sum.observedGeneration or 0, status.observedGeneration or 0)
  replace: (sum.observedGeneration or 0) + (status.observedGeneration or 0)
- name: keeps-stale-fields
  find: template.status = sum
  replace: template.status = template.status or {}; for name, value in pairs(sum) do template.status[name] = value end
- name: forgets-redis-user
  find: '{"redisUsername", "redisPassword"}'
  replace: '{"redisPassword"}'
- name: dependencies-in-default-namespace
  find: cluster.metadata.namespace
  replace: nil
- name: revision-scales-to-zero
  find: "    replicaResource: *pods\n"
  replace: |2
        replicaResource: *pods
        replicaRevision:
          luaScript: |
            function ReviseReplica(cluster, count)
              local groups = cluster.spec.workerGroupSpecs or {}
              if #groups == 1 then groups[1].replicas = math.max(count - 1, 0) end
              return cluster
            end
- name: retains-the-members-spec
  find: "    replicaResource: *pods\n"
  replace: |2
        replicaResource: *pods
        retention:
          luaScript: |
            function Retain(desired, observed)
              desired.spec.workerGroupSpecs = observed.spec.workerGroupSpecs
              return desired
            end
- name: loses-an-operation
  find: "    replicaResource: *pods\n"
  replace: ''
- name: never-ends
  find: return cluster.status or {}
  replace: while true do end
- name: forgets-the-templates-version
  find: template.status = sum
  replace: template.status = sum; template.metadata.resourceVersion = nil
- name: drops-the-reason
  find: sum.reason = greater(sum.reason, status.reason)
  replace: ''
- name: earliest-update
  find: other > one
  replace: other < one
- name: revision-adds-a-worker
  find: "    replicaResource: *pods\n"
  replace: |2
        replicaResource: *pods
        replicaRevision:
          luaScript: |
            function ReviseReplica(cluster, count)
              local groups = cluster.spec.workerGroupSpecs or {}
              if #groups == 1 then groups[1].replicas = count end
              return cluster
            end
  catches: [INTERP-018, FED-001]
- name: always-healthy
  find: return holds.HeadPodReady == true and
  replace: return true or
  catches: [FED-003]
- name: retains-the-members-workers
  find: "    replicaResource: *pods\n"
  replace: |2
        replicaResource: *pods
        retention:
          luaScript: |
            function Retain(desired, observed)
              desired.spec.workerGroupSpecs[1].replicas = observed.spec.workerGroupSpecs[1].replicas
              return desired
            end
  catches: [FED-005]
- name: retains-with-a-finalizer
  find: "    replicaResource: *pods\n"
  replace: |2
        replicaResource: *pods
        retention:
          luaScript: |
            function Retain(desired, observed)
              desired.metadata.finalizers = {"raygate.io/kept"}
              return desired
            end
  catches: [FED-006]
- name: two-heads
  find: name = HEAD_NAME, replicas = 1
  replace: name = HEAD_NAME, replicas = 2
  catches: [FED-007, FED-008]
- name: forgets-the-heads-references
  find: "{spec.headGroupSpec.template, addedReferences(spec)}"
  replace: "{addedReferences(spec)}"
  catches: [FED-009]
