- name: a minimum over the member's share is its own overdraft
  config: 'budgets: [{name: db, capacity: 5000, members: [{name: batch, max: 20%}, {name: pay, priority: 5}]}]'
  objects:
    - {name: pay, policy: '{signals: [{name: q, total: 4000, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'}
    - {name: batch, min: 60, policy: '{signals: [{name: q, total: 50, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'}
  replicas: [pay=36, batch=60]
  want: {pay/desiredReplicas: 40, batch/desiredReplicas: 60, batch/warns: 'overdraws its 20% share of db by 5,000 accesses/s'}

- name: so is an absurd cost
  config: 'budgets: [{name: db, capacity: 5000, members: [{name: batch, max: 20%}, {name: pay, priority: 5}]}]'
  objects:
    - {name: pay, policy: '{signals: [{name: q, total: 9000, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'}
    - {name: batch, policy: '{signals: [{name: q, total: 900, perReplica: 100}], budgets: [{name: db, accesses: 1e308}]}'}
  replicas: [pay=30, batch=1]
  want: {pay/desiredReplicas: 40, batch/desiredReplicas: 1, batch/warns: overdraws}

- name: an absurd cost with no pods is no cost, even with no share
  config: 'budgets: [{name: db, capacity: 5000}]'
  objects:
    - {name: pay, policy: '{signals: [{name: q, total: 9000, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'}
    - {name: asleep, min: 0, policy: '{signals: [{name: q, total: 2, perReplica: 100, activeAbove: 5}], budgets: [{name: db, accesses: 1e308}]}'}
    - {name: idle, min: 8, spec: {idleReplicaCount: 0}, policy: '{signals: [{name: q, total: 0, perReplica: 100}], budgets: [{name: db, accesses: 3}]}'}
  replicas: [pay=30, asleep=0, idle=0]
  want: {pay/desiredReplicas: 50, idle/desiredReplicas: 0, idle/boundBy: idle}

- name: a default cost stops the others' growth, and takes nothing from them
  config: '{prometheus: "$PROMETHEUS", budgets: [{name: db, capacity: 5000}]}'
  objects:
    - {name: pay, policy: '{signals: [{name: q, total: 4000, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'}
    - {name: mail, policy: '{signals: [{name: q, total: 200, perReplica: 100}], budgets: [{name: db, accesses: {query: cost, default: 25}}]}'}
  answers: {cost: []}
  replicas: [pay=30, mail=2]
  want: {pay/desiredReplicas: 30, mail/desiredReplicas: 2}

- name: a default load takes what is free, and nothing from the others
  config: '{prometheus: "$PROMETHEUS", budgets: [{name: db, capacity: 5000}]}'
  objects:
    - {name: pay, policy: '{signals: [{name: q, total: 4000, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'}
    - {name: mail, policy: '{signals: [{name: q, total: {query: load, default: 9000}, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'}
  answers: {load: []}
  replicas: [pay=40, mail=2]
  want: {pay/desiredReplicas: 40, mail/desiredReplicas: 10}

- name: a member whose scale-out is paused leaves its part to the others
  config: 'budgets: [{name: db, capacity: 5000}]'
  objects:
    - {name: pay, policy: '{signals: [{name: q, total: 9000, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'}
    - name: mail
      annotations: {autoscaling.keda.sh/paused-scale-out: "true"}
      policy: '{signals: [{name: q, total: 9000, perReplica: 100}], budgets: [{name: db, accesses: 1}]}'
  replicas: [pay=25, mail=5]
  want: {pay/desiredReplicas: 45, mail/desiredReplicas: 5, mail/boundBy: paused}

- name: a pause at a count shows that count, and the promo that it will spoil
  annotations: {autoscaling.keda.sh/paused-replicas: "6"}
  policy: 'windows: [{name: sale, start: 2026-06-20 20:00, duration: 1h, min: 50}]'
  replicas: ["9"]
  want: {desiredReplicas: 6, boundBy: paused, windows.0.floor: 50, warns: 'sale needs 50 replicas at 2026-06-20 20:00 UTC, but the object is paused at 6'}

- name: an empty pause annotation pauses
  annotations: {autoscaling.keda.sh/paused: ""}
  policy: 'signals: [{name: qps, total: 100, perReplica: 100}]'
  replicas: ["9"]
  want: {desiredReplicas: 9, boundBy: paused}

- name: paused scale-in beats a ceiling
  annotations: {autoscaling.keda.sh/paused-scale-in: "true"}
  policy: '{signals: [{name: qps, total: 900, perReplica: 100}], windows: [{name: night, start: "00:00", end: "06:00", max: 2}]}'
  replicas: ["9"]
  want: {desiredReplicas: 9, landingReplicas: 9, boundBy: paused}

- name: and lets the count rise
  annotations: {autoscaling.keda.sh/paused-scale-in: "true"}
  policy: 'signals: [{name: qps, total: 1500, perReplica: 100}]'
  replicas: ["9"]
  want: {desiredReplicas: 15}

- name: the lead of an object with an idle count includes KEDA's poll
  min: 2
  spec: {idleReplicaCount: 0, pollingInterval: 600}
  policy: '{startup: 30s, windows: [{name: sale, start: 2026-06-15 04:10, duration: 1h, min: 4}]}'
  replicas: ["0"]
  want: {desiredReplicas: 4, active: true}

- name: arrivals keep a consumer active
  min: 0
  policy: 'signals: [{name: mail, backlog: 3, arrivalRate: 20, perReplica: 10, drainWithin: 5m, activeAbove: 1000}]'
  replicas: ["3"]
  want: {active: true}

- name: a trickle does not
  min: 0
  policy: 'signals: [{name: mail, backlog: 3, arrivalRate: 16, perReplica: 10, drainWithin: 5m, activeAbove: 1000}]'
  replicas: ["3"]
  want: {active: false}

- name: the cluster's own tolerance
  config: 'hpaTolerance: 20%'
  policy: 'windows: [{name: day, start: "00:00", end: "18:00", min: 23}]'
  replicas: ["20"]
  want: {desiredReplicas: 23, reportedValue: 25}
