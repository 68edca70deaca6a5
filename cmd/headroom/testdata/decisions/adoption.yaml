- name: twelve partitions need six consumers where five would do the work
  policy: "signals: [{name: orders, backlog: 6000, arrivalRate: 450, perReplica: 100, drainWithin: 10m, partitions: 12}]"
  replicas: ["4"]
  want: {desiredReplicas: 6, drains.0.drainSeconds: 40}
- name: five consumers of twelve partitions are promised no drain
  policy: "signals: [{name: orders, backlog: 6000, arrivalRate: 450, perReplica: 100, drainWithin: 10m, partitions: 12}]"
  max: 5
  replicas: ["5"]
  want: {desiredReplicas: 5, drains.0.drainSeconds: absent, warns: cannot catch up}
- name: an expected rate is divided among partitions too
  policy: "{signals: [{name: q, backlog: 0, perReplica: 100, drainWithin: 10m, partitions: 12}], windows: [{name: w, start: '00:00', end: '24:00', expect: {q: 700}}]}"
  want: {desiredReplicas: 12}
- name: a lag just under zero follows the arrivals
  policy: "signals: [{name: orders, backlog: lag, arrivalRate: 800, perReplica: 100, drainWithin: 10m}]"
  replicas: ["10"]
  answers: {lag: -3}
  want: {desiredReplicas: 8}
- name: with no arrival rate it may mean unknown
  policy: "signals: [{name: orders, backlog: lag, perReplica: 100, drainWithin: 10m}]"
  replicas: ["10"]
  answers: {lag: -1}
  want: {desiredReplicas: 10, boundBy: hold}
- name: a lag far under zero is unusable, whatever gives perReplica
  policy: "signals: [{name: orders, backlog: lag, arrivalRate: 800, perReplica: rate, drainWithin: 10m}]"
  replicas: ["10"]
  answers: {lag: -6001, rate: 100}
  want: {desiredReplicas: 10, warns: negative}
- name: under KEDA's keys any negative is no load
  metadata: {query: lag, threshold: "500"}
  min: 0
  replicas: ["6"]
  answers: {lag: -1000000}
  want: {active: false}
- name: max caps one signal
  policy: "signals: [{name: qps, total: 500, perReplica: 100}, {name: jobs, backlog: 600000, perReplica: 10, drainWithin: 10m, max: 8}]"
  replicas: ["5"]
  want: {desiredReplicas: 8, boundBy: signal/jobs}
- name: max does not lower a count that its signal cannot read
  policy: "signals: [{name: jobs, total: jobs, perReplica: 10, max: 8}]"
  replicas: ["20"]
  answers: {jobs: NaN}
  want: {desiredReplicas: 20}
- name: connections from queries
  policy: "{signals: [{name: qps, total: 4000, perReplica: 100}], budgets: [{name: db, connections: {perReplica: pool, max: slots}}]}"
  replicas: ["20"]
  answers: {slots: 140, pool: 10}
  want: {desiredReplicas: 14}
- name: a default for connections lowers no count
  policy: "{signals: [{name: qps, total: 4000, perReplica: 100}], budgets: [{name: db, connections: {perReplica: 10, max: {query: slots, default: 50}}}]}"
  replicas: ["20"]
  answers: {slots: NaN}
  want: {desiredReplicas: 20}
- name: nor does one for a shared budget's
  config: "{sources: [{name: p, url: $PROMETHEUS}], budgets: [{name: db, connections: {max: {query: slots, default: 50}}}]}"
  policy: "{signals: [{name: qps, total: 4000, perReplica: 100}], budgets: [{name: db, connections: {perReplica: 10}}]}"
  replicas: ["20"]
  answers: {slots: NaN}
  want: {desiredReplicas: 20}
- name: a pod's total beside its containers is not to be summed
  policy: "signals: [{name: cpu, podUsage: q, target: 80}]"
  replicas: ["2"]
  answers: {q: [{pod: a, container: app, value: 70}, {pod: a, value: 70}]}
  want: {desiredReplicas: 2, warns: 'container!=""'}
- name: the last day of a short month
  policy: "windows: [{name: close, start: 0 8 L * *, end: 0 20 1 * *, min: 12}]"
  at: 2027-02-28T09:00:00Z
  want: {desiredReplicas: 12}
- name: KEDA's rule keeps a weekend open that has ends and no starts
  policy: "windows: [{name: w, rule: keda, start: 0 8 * * 1-5, end: 0 18 * * *, min: 20}]"
  at: 2026-06-20T12:00:00Z
  want: {desiredReplicas: 20}
- name: KEDA's rule takes no days
  policy: "windows: [{name: w, rule: keda, start: '8:00', end: '18:00', days: Mon, min: 20}]"
  error: ["rule: keda needs"]
- name: a kind in lower case
  policy: "signals: [{name: qps, total: 500, perReplica: 100}]"
  spec: {scaleTargetRef: {name: app, kind: deployment}}
  want: {target: Deployment/app}
