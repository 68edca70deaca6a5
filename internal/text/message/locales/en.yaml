# headroom's sentences in English. Every other language has the same codes.
# Each %v is an argument, in order; %[2]v picks one. CODE.one is the form for a count of 1.

# Joining messages
text: '%v'
and: '%v; %v'
list: '%v, %v'
at: '%v: %v'
lines: "%v\n%v"
hidden: '(see headroom''s log)'
replicas: '%v replicas'
replicas.one: '%v replica'

# Signals
total.noLoad: no load
total.size: '%v at %v per replica'
total.sizeWithHeadroom: '%v at %v per replica, with %v headroom'
total.spare: '%v spare are added'
total.forecast: the load is %v now, and is forecast to be %v in %v
total.plan: 'the load is %v now, and to leave at most %v unserved the forecast gets a margin of %v, and is kept for %v'
podUsage.size: '%v warm pods use %v in all, at a target of %v each'
podUsage.unready: '%v pods that have become unready count for %v'
podUsage.cold: the %v not yet measured cannot add or remove any
podUsage.noSamples: '%v has no usable sample for any of the target''s %v warm pods; check that the query''s %v label has their names'
level.above: '%v is above %v'
level.notAbove: '%v is not above %v'
level.below: '%v is below %v'
level.between: '%v is between %v and %v'
level.stepUp: '%v is above %v: add %v'
level.stepDown: '%v is below %v: remove %v'
level.cooldown: but the last scaling was less than the cooldown of %v ago
level.warming: but the replicas last asked for are not yet warm
level.pending: but %v of the replicas last asked for have not started
level.lastReplica: but a level never removes the last replica
level.noImprovement: '%v is %v with %v, and was %v with %v: more replicas do not help, so look for the cause downstream'
guard.idle: the guard asks for nothing
guard.keeps: the guard keeps what it added, and removes a step in %v
backlog.size: '%v/s arriving plus %v waiting within %v is %v/s, at %v/s per replica'
backlog.startup: more are added to make up for a startup of %v
backlog.untilDrained: '%v stay until the drain is done'
backlog.stalled: '%v stay, since the consumers recently stalled and had to be scaled up again'
backlog.partitions: there are only %v partitions
backlog.waitsElsewhere: but the running replicas are waiting on something else
backlog.stuck: '%v is stuck: its oldest event has waited %v, over the %v asked for; look for a blocked partition or an event that keeps failing'
backlog.bottleneck: '%v completes %v/s where its warm replicas could do %v/s: the bottleneck is elsewhere, and more replicas would make it worse'
backlog.uneven: '%v partitions do not divide evenly among %v replicas, and the busiest would fall behind'
signal.noisy: '%v stay, since the load is noisy and recently needed that many'

# Holds and waits
hold.unusable: '%v is unusable, so the count holds'
hold.default: but %v is using its default, which never scales down
hold.lastReading: but %v is using its last good reading, which never scales down
hold.learning: but the count holds until the forecast has read its history
hold.rollout: signals do not scale down during a rollout
hold.unready: signals do not scale down while over a quarter of the pods are unready, nor just after
hold.noCluster: signals do not scale down while headroom cannot reach the API server
hold.standby: only the leader scales down, except for a ceiling
hold.negative: 'but %v read %v, which can mean unknown, so there is no scale-down; give it an arrivalRate'
wait.scaleUp: the signals have not asked for more throughout the last %v
wait.scaleDown: the signals have not asked for fewer throughout the last %v
wait.noHistory: headroom has watched the signals for only %v of the %v that scaleDown waits
replica.noCluster: headroom's view of the cluster may be out of date; if this lasts, check that it can reach the API server
replica.noLeader: this replica of headroom cannot reach a leader; if this lasts, check the Lease and the network between the replicas
call.invalid: 'the count holds, because the call to Decide is not valid: %v'

# Drains
drain.slow: '%v drains in %v, not the %v asked for: %v'
drain.cannotCatchUp: '%v cannot catch up: %v/s arrive and %v/s leave, so the backlog grows by %v/s; %v'
drain.beforeCeiling: '%v will not have drained when window %v limits the count to %v at %v; shorten drainWithin, or move the window'
drain.needsCapacity: '%v would need %v accesses/s'
drain.needsSharedCapacity: '%v would need %v accesses/s for this object alone'
drain.partitions: it has only %v partitions; add more
drain.rounding: 'rounding down to whole replicas is the cause, since %v allows %v/s: have the consumers obey the permitted rate and set rateLimited, or %v'
drain.podsNotStarting: '%v of its pods are not starting'
drain.boundBy: the count is bound by %v
keda.noScaleUp: its scale-up is disabled

# Windows
ceiling.open: at most %v until %v
floor.open: at least %v until %v
floor.lead: at least %v, opened %v early to be serving at %v
floor.ramp: '%v of the way up to %v, which it reaches at %v'
floor.expected: 'it is sized for the expected %v: %v'
floor.inDoubt: the count holds because %v cannot be trusted
floor.overCeiling: window %v asks for %v and overrules the ceiling of %v in window %v
floor.overMaximum: window %v asks for %v, but maxReplicaCount is %v; raise it
floor.limitedByBudget: window %v asks for %v, but budget %v allows %v; raise the budget, or lower the floor
floor.paused: window %v needs %v at %v, but the object is paused at %v; remove the pause annotation
floor.scaleUpPaused: window %v needs %v at %v, but scale-up is paused; remove the annotation paused-scale-out
floor.scaleUpDisabled: window %v needs %v at %v, but scale-up is disabled; remove behavior.scaleUp.selectPolicy
floor.unknownStartup: 'window %v may be late: no pod has shown how long a start takes, so its lead allows nothing for that; set startup'
floor.latePods: window %v needs %v at %v, and only %v are ready or on time; see why the other pods are late
floor.notReady: window %v started at %v, and %v of its %v are ready; see why the pods are slow, or give the window a longer lead
floor.notReadyPaused: window %v started at %v, and %v of its %v are ready; the object is paused, so remove its pause annotation
floor.outOfReach: 'the floor in window %v is out of reach: the HPA ignores a move from %v to %v, and a larger one would exceed a ceiling; set behavior.scaleUp.tolerance: 0 (Kubernetes 1.35 and later)'
floor.limitedInDoubt: 'window %v asks for %v, but budget %v allows %v while %v cannot be read; fix that reading'
floor.limitedWithNoLeader: 'window %v asks for %v, but budget %v allows %v until a leader can see the cluster; check the API server and the Lease'
floor.overridden: 'window %v needs %v at %v, but override %v limits the count until %v; end it sooner'
floor.multiple: 'it is sized for %v times the usual peak of %v, which is %v: %v'
floor.rampDown: '%v of its floor of %v, which falls to nothing at %v'
floor.unknownUsual: 'window %v cannot be sized, so the count will only hold during it: %v'
floor.skippedMultiple: 'window %v has no floor for %v, which has no history to multiply; give the signal an arrivalRate, or the window an expect for it'

# Overrides
override.terms: '%v, until %v: %v'
override.factor: '%v times what load and floors ask for'
override.holdScaleDown: 'no scale-down'
override.holdAll: 'no scaling either way'
override.min: 'at least %v'
override.max: 'at most %v'
override.overFloor: 'override %v limits the count to %v, and overrules window %v, which asks for %v'
override.paused: 'override %v has no effect while the object is paused; remove the pause annotation'
override.limited: 'override %v asks for %v, but %v limits the count to %v'
override.outOfReach: 'override %v asks for %v, but the HPA stays at %v because of its tolerance or behavior'
override.exceeded: 'override %v allows at most %v, but %v keeps the count at %v'
override.otherTriggers: 'override %v cannot limit a trigger that is not headroom''s, since the HPA takes the highest; check the object''s other triggers'
override.badFactor: '%v is not a factor from 1 to %v; write 1.5 for 50%% more, or use max to lower a count'
override.doesNothing: 'does nothing; give it factor, min, max or hold'
override.notAName: '%v is not a name; list each one by itself, with no namespace and no *'
override.emptyList: 'is empty; list some names, or remove it to select all'
override.tooLong: '%v is over the limit of %v; put a lasting change in the policy'
override.overruled: 'override %v asks for %v, but override %v keeps the count at %v; end that one first'
override.lowerMax: 'override %v allows %v, but override %v allows only %v; end that one first'
override.unread: 'override %v cannot multiply a signal that has no usable reading; use min'
override.waits: 'override %v lowers the count only after the HPA''s scale-down window of %v; to act now, set behavior.scaleDown.stabilizationWindowSeconds to 0, or pause the object at %v'

# History
history.query: 'the query for the history'
history.howToRecord: 'the history comes from headroom''s own metrics, so have Prometheus scrape headroom, and name that source in the config''s history.source'
history.noSource: 'there is no source to ask; %v'
history.noneAt: 'nothing is recorded of %v at %v in source %v; check the name and the time; %v'
history.noneSince: 'nothing is recorded of %v since %v in source %v; check the name and the time; %v'
history.badPeriod: 'the period is %v, and must be from 1s to %v; check since and until'
history.busy: 'other queries for the history are taking too long; try again'

# Budgets
limit.accesses: '%v accesses/s at %v per event allow %v events/s, at %v/s per replica'
limit.connections: '%v connections at %v per replica'
limit.lingeringPods: '%v surge or terminating pods still have theirs'
limit.room: 'room for %v: %v'
limit.inDoubt: but %v has no current reading, so there is no scale-down
limit.noisy: but the figures are noisy, and recently allowed only %v
limit.unknown: '%v is unusable and has no earlier value, so there is no scale-up'
limit.overloaded: the downstream is overloaded (%v is above %v), so there is no scale-up
limit.notOverloaded: the downstream is not overloaded
limit.minimumOverdraws: minReplicaCount overdraws %v, which has room for %v of the %v; lower it, or raise the budget
limit.oneOverdraws: even one replica overdraws %v; raise the budget, or have the consumer obey the permitted rate
limit.outOfReach: 'the grant of %v is out of reach: the HPA ignores a move from %v, and a larger one would exceed the budget; set behavior.scaleUp.tolerance: 0 (Kubernetes 1.35 and later)'
limit.corrected: 'the cost is %v times the declared one, by what the downstream really sees'
limit.spared: 'but that lowers the count only in step with what is measured over the capacity, so to no less than %v'
limit.measuredOver: 'the downstream sees %v accesses/s, over its capacity of %v, so there is no scale-up'
limit.measuredNoLeader: 'only a leader knows what each event really costs, so there is no scale-up until there is one'
limit.otherTraffic: '%v sees %v accesses/s, over its capacity of %v, and no scale-down will end that; look for other traffic, and add it to reserved'
limit.slightExcess: '%v sees %v accesses/s, over its capacity of %v by too little to take a whole replica away; raise accesses or reserved, which headroom calibrate can estimate'
limit.costTooLow: '%v sees %v times the accesses that are declared, so every cost is multiplied by that; raise accesses or reserved, which headroom calibrate can estimate'
shared.part: 'shared: it asks for %v and its part is %v'
shared.rate: that is %v events/s at a cost of %v each
shared.keeps: it keeps %v, since only current and steady figures can lower a count
shared.takeover: headroom has just taken over, and waits for the HPAs to settle
shared.handover: it has %v until other members release theirs
shared.noLeader: 'shared: only a leader that can see the cluster grants more'
shared.minimumsOverdraw: the members' minimums overdraw %v; lower a minReplicaCount, or raise the budget
shared.overdraftOfAccesses: this object overdraws its %v share of %v by %v accesses/s; lower its minReplicaCount or its cost, or have the platform raise the share
shared.overdraftOfConnections: this object overdraws its %v share of %v by %v connections; lower its minReplicaCount or its cost, or have the platform raise the share

# Pods, and what KEDA does
pods.unready: only %v of the %v pods that had started are ready, so signals do not scale down; look for overload or a crash loop
pods.unschedulable: '%v of the %v cannot be scheduled; add nodes, or lower the pods'' requests'
pods.notStarted: '%v of the %v have not started; see the pods'' events, and the namespace''s ResourceQuota'
pods.noneReady: 'none of the %v is ready after %v; see the pods'' events and their readiness probe'
pods.rolloutStalled: the rollout has created no pod for %v, and signals do not scale down until it ends; finish it, or roll it back
keda.pausedAt: the annotation paused-replicas sets the count
keda.pausedScaleOut: the annotation paused-scale-out stops a scale-up
keda.pausedScaleIn: the annotation paused-scale-in stops a scale-down
keda.idle: the object is not active, so KEDA takes it to idleReplicaCount
keda.minimum: the ScaledObject keeps at least %v
keda.maximum: the ScaledObject allows at most %v
keda.formula: 'the object is not active, which under a formula only a value of 0 can tell KEDA'

# Readings. The first argument is the reading's name.
reading.notRefreshed: '%v could not be refreshed'
reading.usesDefault: '%v (its default, %v, is used)'
reading.usesLast: '%v (its last good reading is used)'
reading.notRead: '%v has not been read'
reading.noAnswerYet: '%v has had no answer yet'
reading.nan: '%v is NaN; if that means no load, set onEmpty: zero'
reading.infinite: '%v is infinite; look for a division by zero'
reading.negative: '%v is negative (%v); wrap the query in clamp_min(…, 0) if that is harmless'
reading.zero: '%v is 0, and must be above 0'
reading.overOne: '%v is %v, and a share is at most 1; divide a percentage by 100'
reading.empty: '%v is empty; check the query''s labels, or set onEmpty: zero if no series means no load'
reading.noRow: '%v is empty: the catalog''s answer has no row %v; check the labels, or set onEmpty: zero'
reading.severalSeries: '%v returned %v series; wrap the query in sum()'
reading.severalRows: '%v has %v series for %v; narrow it with labels, or have the catalog sum them'
reading.severalInHistory: '%v had several series at %v; wrap the query in sum()'
reading.severalForPod: '%v has several series for pod %v; wrap the query in sum by (%v)'
reading.noPodLabel: '%v has a series with no %v label; group the query by it, or set podLabel'
reading.badSample: '%v has a bad sample: %v'
reading.pod: that of pod %v
reading.noRecentSample: '%v is stale: %v has no recent sample; check that it is being scraped'
reading.tooOld: '%v is stale: the newest sample of %v is %v old, over the maxAge of %v; check that it is being scraped'
reading.range: '%v is a range, not a plain number; wrap it in a function such as rate() or last_over_time()'
reading.string: '%v is a string, not a plain number; check its quotes'
reading.histogram: '%v is a histogram, not a plain number; wrap it in histogram_quantile() or histogram_count()'
reading.podAndContainers: '%v has several series for pod %v, one of them its total; add container!="" to the selector, and wrap the query in sum by (%v)'
source.none: '%v has no source to ask; pass --prometheus URL or --config FILE'
source.timeout: '%v timed out: source %v gave no answer in %v'
source.unreachable: '%v could not reach source %v: %v'
source.refused: '%v was refused by source %v: %v'
source.httpStatus: '%v got HTTP %v from source %v'
source.notTheAPI: '%v got a reply from source %v that is not the query API''s; check its URL and credentials'
source.partial: '%v got a partial answer from source %v; check its storage nodes'
source.maybePartial: '%v got an answer from source %v that may be partial: %v'
source.tooLarge: '%v got a reply of over %v MiB, which is the limit; aggregate the query with sum by (…)'
source.garbled: '%v got a reply whose series cannot be read; check the source''s URL'
source.tooManySeries: '%v returned over %v series, which is the limit; aggregate the query with sum by (…)'
source.tooManyInNamespace: '%v would take this namespace''s queries past %v series in all, which is the limit; narrow them'
source.overdue: '%v has not been refreshed in time; the source is slow, or this namespace has too many slow queries'
source.noCredentials: 'signing in failed: %v'
source.noRegion: 'no AWS region is known; set sigv4.region'
source.paused: '%v was not sent: source %v asked for a pause until %v'
source.redirected: '%v is too long for a GET, and source %v redirected the POST, which drops it; give the source its final URL'
forecast.noHistory: '%v has no forecast, because %v'
forecast.history: its history
forecast.tooMany: '%v has no forecast, because headroom keeps at most %v; turn it off where it is worth least'

# Objects and their targets
object.tooManyTriggers: more than %v headroom triggers; merge them into one policy
object.tooManyObjects: headroom takes at most %v objects, and %v in a namespace; remove some and apply this one again
object.metricType: '%v multiplies headroom''s answer by the ready pods; remove metricType, or set it to AverageValue'
object.justChanged: has just changed; ask again
target.missing: its target, %v %v, does not exist; create it, or fix scaleTargetRef
target.loading: headroom is still loading every %v
target.cannotWatch: 'headroom cannot watch %v %v: %v; check scaleTargetRef, and that headroom''s role may list and watch the kind'
target.noSuchKind: the cluster has no such kind
target.noScale: it has no /scale
target.noSuchVersion: its definition lacks this version

# Any YAML value. A value that is quoted back is the first argument.
yaml.missing: is missing; %v
yaml.unknownKey: unknown key; %v
yaml.keyTwice: is given twice; keep one
yaml.notAMap: 'must be a map of key: value pairs'
yaml.notAList: must be a list; start each entry with "- "
yaml.notAScalar: must be a single value; put quotes around text that starts with { or [
yaml.badMerge: must name a map to merge
yaml.noValue: has no value; give one or remove the key
yaml.tooManyEntries: has %v entries; the limit is %v
yaml.notAName: '%v is not a name; use up to 63 letters, digits, - and _'
yaml.nameUsedTwice: '%v is used twice in this list; rename one'
yaml.notKnown: '%v is not known; %v'
yaml.notABool: '%v is neither true nor false'
yaml.notANumber: '%v is not a number; write digits alone, such as 1500 or 0.4, with no unit or separator'
yaml.shareForNumber: '%v is a share; write the number in the reading''s own unit, %v or %v'
yaml.negative: must not be negative
yaml.notPositive: must be above 0
yaml.notAWholeNumber: '%v must be a whole number from %v to %v'
yaml.percentWithoutSign: '%v is not a share; write %v%% or %v'
yaml.notAShare: '%v is not a share from 0%% to 100%%; write one like 30%% or 0.3'
yaml.noUnit: '%v has no unit; write %vs for seconds'
yaml.notADuration: '%v is not a duration; write one like 90s, 1h30m or 7d'
yaml.durationTooLong: '%v is longer than the limit of 10y'
yaml.zeroDuration: must be above 0s
yaml.syntax: 'not valid YAML: %v; use plain spaces (no tabs, no-break spaces or ``` fences), and put quotes around a value that starts with * or contains {, [, a comma or ": "'
yaml.secondDocument: 'line %v: a second YAML document starts here; remove the ---'
yaml.tooDense: 'line %v: too many small values: a file of this size may have %v of the characters %v; split it, or leave out data that headroom does not read'
yaml.tooDeep: 'line %v: nested more than %v deep; flatten it'
yaml.tooManyValues: 'line %v: more than %v values, aliases expanded; make it smaller'
yaml.tooManyBytes: 'line %v: more than %v bytes, aliases expanded; use fewer aliases of long values'
yaml.moreProblems: more problems follow; fix these first
suggest.nearest: did you mean %v?
suggest.oneOf: use one of %v
suggest.none: there are none

# What a missing value should be
give.name: give a name that is unique in this list
give.query: give a PromQL query
give.load: give the load that one replica can take
give.target: give the usage to aim for in each pod
give.above: give the level over which to add replicas
give.eventRate: give the events per second that one replica completes
give.drainWithin: give how long a drain may take, such as 10m
give.duration: give a duration
give.freshness: give the selector whose samples maxAge is about
give.start: give a date and time, a time of day, or cron
give.endOrDuration: give an end or a duration
give.cron: give five cron fields
give.count: give a count
give.amount: give accesses/s
give.capacity: give the accesses/s that the downstream can take
give.accesses: give the accesses that one event makes
give.accessesForClasses: give the accesses that one event makes, which the classes multiply
give.maxConnections: give the connections that the downstream allows
give.connections: give the connections that one replica opens
give.onlyConnections: 'give {perReplica: N}, since this budget limits only connections'
give.holdLevel: give a reading of how loaded the downstream is
give.holdAbove: give the level over which to stop scaling up
give.share: give the share of events in this class
give.factor: give their cost, as a multiple of an ordinary event's
give.profile: give the profile's policy
give.url: give the query API's base URL
give.certificate: give the server's certificate, which TLS needs
give.certificateKey: give the key of the server's certificate
give.receiverType: give dingtalk, feishu, wecom, slack or webhook
give.urlFile: give a file that contains the webhook's URL, which is a credential
give.kubernetesName: give a name
give.replicas: give a number of replicas
give.address: give the address of headroom's Service
give.trial: give a number to try the policy with
give.apiVersion: 'give headroom.headroom.github.io/v1alpha1'
give.until: 'give the time at which it ends, such as 2026-11-11T05:00:00Z'
give.length: 'give how long it lasts, such as 2h'
give.reason: 'say why, for whoever sees it later'
give.operator: 'give In, NotIn, Exists or DoesNotExist'
give.credential: 'this way of signing in needs it'

# Policies
policy.missing: the trigger has no policy; give it one with a signal or a window, or name a profile
policy.lastValid: 'the policy has an error, so the last valid one is in force: %v'
policy.tooLarge: is %v bytes and the limit is %v; move what is common into a profile
policy.notAMap: 'must be a map with signals or windows; write it under "policy: |"'
policy.profileTwice: is given both in the policy and outside it; keep one
policy.withKEDAKeys: cannot be used with policy or profile; move it into the policy
policy.waitIsNotAMap: 'must be a map, such as {for: 5m}'
policy.asksForNothing: the policy asks for nothing; give it a signal or a window
policy.onlyGuards: every signal is a guard, which asks for nothing in calm times; give one a below, or add a signal of another kind
policy.sourceKey: belongs to the source, not the trigger; remove it, and set the source's %v in the platform's config
policy.unknownAddress: is not the URL of a configured source; remove it to use the default source, or have the platform add it
signal.noKind: 'needs one of these keys: %v'
signal.severalKinds: has the keys %v, but a signal is of one kind; split it in two
signal.allHeadroom: '%v is 100%%, which leaves a replica no room for load; write a share under that, such as 30%%'
signal.badStep: '%v is not a step; write a whole number of replicas above 0, or a share such as 50%%'
signal.belowOverAbove: '%v is over above (%v); swap them'
signal.holdForWithBelow: is only for a guard, which has no below; remove one of them
signal.max: 'the signal asks for at most %v'
signal.badGoal: '%v is not a goal from 0.0001%% to under 10%%; write one like 0.1%%, with the percent sign'
signal.goalWithoutForecast: 'needs the forecast, which forecast: false turns off; remove one of the two'
input.tooLong: is %v bytes and the limit is %v; move it into a recording rule
input.queryAndMetric: has both query and metric; keep one
input.noQuery: 'needs a query, a metric or a trigger; put quotes around PromQL that starts with {'
input.notASelector: '%v is not a bare selector; write one like up{job="checkout"}, since a function''s result is always fresh'
input.sourceClosed: source %v is closed to namespace %v; name another source, or have the platform open it
input.catalogOnly: 'source %v serves only the catalog; write {metric: NAME} in place of PromQL'
input.foreignRows: 'may not set %v: an object reads only its own namespace''s rows; remove it'
input.placeholdersTooLong: has a label whose placeholders expand to over %v bytes, which is the limit; use fewer of them
input.badPlaceholder: '%v is not a placeholder; use one of %v'
input.needsLabel: needs the label %v on the ScaledObject; add it, or give labels here
input.triggerAndQuery: 'has a trigger beside a query or a metric; keep one'
input.triggerOnEmpty: 'cannot be used with trigger, whose value is missing only when KEDA cannot read it; remove it'
input.triggerInPlatform: 'cannot be used in a shared budget, since an object reads only its own triggers; give a number or a query'
input.noSuchTrigger: '%v is not a trigger of this ScaledObject that can be read; %v'
input.nameATrigger: 'give that name to one that is not cpu, memory or headroom''s own'
input.triggerHasNoPods: 'needs a series for each pod, and a trigger has one value; use a query, or make the signal a total'
input.triggerHasNoHistory: 'needs the load''s history, and a trigger has none; use a query for the load, or remove this'
window.maxUnderMin: '%v is under min (%v); swap them'
window.noTotalSignal: has no total signal to act on; add one, or give min
window.notATotalSignal: '%v is not a total or backlog signal of this policy; %v'
window.emptyExpect: 'is empty; give the load expected on a signal, such as {qps: 4000} or {qps: 8x}'
window.withCalendar: cannot be used with calendar, which gives the times; remove one of them
window.endAndDuration: cannot be used with end; keep one
window.doesNothing: does nothing; give it min, max, expect or headroom
window.noDays: is empty, so the window never opens; name some days, or remove it
window.incomplete: needs a start, and either an end or a duration
window.endBeforeStart: end is before start; swap them, or fix the date
window.startEqualsEnd: start equals end; give a later end, or a duration
window.endNeverComes: end never comes; check its day and month
window.onlyStartExcluded: never opens, because days or except rules out its only start; remove them
window.neverOpens: never opens; check the day and month of start, and days
window.dateAfterRepeat: end is a date but start repeats; give both as dates, or neither
window.notAMultiple: '%v is not a multiple of the usual peak; write one like 8x, up to %vx'
window.noHistory: '%v has no history to multiply; give it a query as its load or its arrivalRate, or expect a number'
window.nothingToMultiply: 'has no total or backlog signal to multiply; add one, or give min'
window.notForKEDA: 'rule: keda needs a start and an end that repeat, with no duration, days or except; remove rule, or those keys'
time.notAZone: '%v is not an IANA time zone; write one like Asia/Shanghai, Europe/Berlin or UTC'
time.zoneInCron: '%v names a zone; put that in timezone, and five cron fields here'
time.notATime: '%v is not a time; write 2026-11-11 20:00, or 20:00, or five cron fields such as 0 20 * * Mon-Fri'
time.badCron: '%v is not valid cron: %v'
time.notFiveFields: '%v is not five-field cron'
time.badOffset: '%v has an impossible offset; write one like +08:00'
time.notATimeOfDay: '%v is not a time of day; use 00:00 to 24:00'
time.notADate: '%v is not a date from 1970 on; write one like 2026-10-01'
time.notADateRange: '%v is not a date or a range; write 2026-10-01, 2026-10-01..2026-10-07, or month and day for every year, such as 11-15'
time.rangeBackwards: '%v ends before it starts; swap the dates'
time.notADay: '%v is not a day; write one like Mon, or a range like Mon-Fri'
time.notADateAndTime: '%v is not a date and time'
time.notRFC3339: '%v is not a time with a zone; write one like 2026-11-11T13:00:00+08:00'
time.badMinute: '%v is not a minute; use 0 to 59, with lists, ranges or steps under 60'
time.badHour: '%v is not an hour; use 0 to 23, with lists, ranges or steps under 24'
time.badDayOfMonth: '%v is not a day of the month; use 1 to 31 or L for the last, with lists, ranges or steps'
time.badMonth: '%v is not a month; use 1 to 12 or Jan to Dec, with lists, ranges or steps'
time.badDayOfWeek: '%v is not a day of the week; use 0 to 7 or Sun to Sat, with lists, ranges or steps'
budget.isShared: may not be set here, because %v is the platform's budget; remove it
budget.noCapacity: is missing, and the platform has no budget named %v; give its capacity in accesses/s, or name one of the platform's
budget.notAMember: '%v is not a member of the platform''s budget %v; have the platform add it to members'
budget.sharesOverAll: the shares add up to %v; they must not pass 100%% in all
budget.notARateSignal: '%v is not a total or backlog signal of this policy; %v'
budget.noRateSignal: no signal has a perReplica to give the event rate; add a total or backlog signal, or limit only connections
budget.severalRateSignals: is missing, and several signals have a perReplica; name the one whose events reach this budget
budget.measuredWithoutCapacity: 'has no capacity to be compared with; give the budget one, or remove this'
budget.lagWithoutMeasured: 'does nothing without measured; add that, or remove this'
budget.classNamedMeasured: 'the reading %v.measured is the budget''s own; give the class another name'
budget.lagTooLong: '%v is over the limit of %v, and an overdrawn downstream would wait that long for each cut; measure a rate over a shorter range'

# The platform's config
platform.noSuchSource: '%v is not a known source; %v'
platform.noSuchMetric: '%v is not a known metric; %v'
platform.noSuchProfile: '%v is not a known profile; %v'
platform.noSuchCalendarEntry: '%v is not a known calendar entry; %v'
platform.noEntries: they come from the platform's config (--config), and there are none to use here
platform.lookItUp: look its name up in the platform's config
platform.nestedProfile: cannot be used in a profile; copy that profile's keys here
platform.zeroShare: must be above 0; to exclude an object, leave it out of members
platform.notAPattern: '%v is not a pattern; use * for any run of characters'
platform.prometheusWithSources: cannot be used with the config's sources; add it to them
platform.notAURL: is not a URL; write one like http://prometheus.monitoring:9090
platform.badStateName: '%v cannot name a Lease and ConfigMaps; use lower-case letters, digits and -'
platform.notAnAddress: '%v is not an address; write HOST:PORT, such as 10.0.0.7:9090'
platform.notALabelName: '%v is not a label''s name; use letters, digits and _'
platform.badHTTPValue: 'does not have the kind of value that this key takes; see http_config in Prometheus''s documentation'
platform.severalSignIns: 'has credentials in several places (%v); keep one'
platform.oneAzureMethod: 'needs exactly one of %v'
receiver.needsNoSecret: is of no use, since %v takes no signature; remove it
receiver.notALabelKey: '%v is not the key of a label; write one like example.com/app-id'
receiver.noKinds: is empty; list some of %v, or remove it to send them all
receiver.urlForFile: is a URL; put that in a file, such as a mounted Secret's, and give the file's path

# Flags and the builder's form
flag.noValue: needs a value; write READING=%v
flag.notAReading: is not a reading of these policies; %v
flag.notAnObject: '%v is not one of the objects; %v'
flag.readingGivenTwice: is given twice; keep one, or give each object its own as OBJECT:%v
flag.noAge: needs an age; write NAME=AGE, as in %v=40s
flag.notWholeSeconds: must be whole seconds, from %v to %v
flag.impossible: '%v is out of range for this reading'
flag.actualLoad: 'is a load, and not a figure that a policy can be wrong about; use --scale, --trace or --set'
flag.notALoss: '%v is not a loss; write SHARE@TIME, as in 33%%@2027-11-11T00:05:00Z, or 33%%@10m from the start'
flag.notAFactor: '%v is not a factor; for half as many again, write 1.5 or +50%%'
flag.notAnObjectName: '%v is not a name that Kubernetes allows; use lowercase letters, digits and hyphens'
flag.severalObjects: 'is a reading of several objects; name one, as in %v'
form.notAKubernetesName: '%v is not a Kubernetes name; use lower-case letters, digits and -'

# What validate warns of
lint.metricType: 'metricType: %v; until then headroom refuses to answer'
lint.cachedMetrics: useCachedMetrics makes the HPA act on old answers, and headroom answers from memory anyway; remove it
lint.scalingModifiers: scalingModifiers changes headroom's answer on its way to the HPA, so floors and ceilings may not apply; remove it
lint.fallbackZero: 'with fallback.replicas: 0, whatever the behavior, KEDA takes the object to zero or its idle count while headroom is down; set it to 1 or more, or remove fallback'
lint.fallbackStatic: 'a static fallback can lower the count to %v, even from far above, when KEDA''s calls to headroom fail; set fallback.behavior: currentReplicasIfHigher'
lint.fallbackIfLower: 'a fallback with currentReplicasIfLower can lower the count to %v, even from far above, when KEDA''s calls to headroom fail; set fallback.behavior: currentReplicasIfHigher'
lint.fallbackOverBudget: 'KEDA applies the fallback of %v replicas outside the shared budget %v, which can overdraw it; lower fallback.replicas to %v, or set fallback.behavior: currentReplicas'
lint.budget: budget %v
lint.windowCeiling: the ceiling in window %v
lint.otherTrigger: triggers[%v] (%v) escapes %v, since the HPA takes the highest of an object's triggers; make it a signal or a window of this policy
lint.slowCeiling: 'the HPA''s scale-down window delays %v by %v; set behavior.scaleDown.stabilizationWindowSeconds: 0, and scaleDown: {for: %v} in the policy'
lint.windowInThePast: 'window %v is in the past: it ended at %v; fix its date, or remove it'
lint.windowInClockChange: window %v never opens, because it always falls in the hour that the clocks skip; change its times
lint.floorOverMaximum: window %v has a floor of %v, above maxReplicaCount (%v); raise maxReplicaCount
lint.ceilingUnderMinimum: window %v has a ceiling of %v, under minReplicaCount (%v), which wins; lower minReplicaCount
lint.leadWithoutFloor: window %v has no floor for its lead or ramp to raise; give it min or expect, or remove them
lint.cannotWake: 'minReplicaCount is 0 and nothing can wake the object, since no pods means nothing to measure; set minReplicaCount: 1, or add a total or backlog signal'
lint.shortCooldown: startup (%v) is longer than cooldownPeriod (%v), so after a short burst KEDA removes the first pod before it serves; raise cooldownPeriod, or keep one replica running
lint.unusedWarmup: 'nothing uses warmup: it leaves young pods out of podUsage, level and processedRate, and lengthens a window''s lead; remove it, or measure pods with podUsage'
lint.cutsAtOnce: 'maxReplicaCount is %v, and %v run now; the HPA removes the rest at once, whatever the policy says'
lint.overrideEnded: 'it ended at %v, so it does nothing; fix until, or remove it'
lint.multipleRecurs: 'window %v recurs and expects a multiple, so its own load is in the usual peak that it multiplies; expect a number, or give it a date'
lint.idleNotZero: 'idleReplicaCount is %v, and KEDA supports only 0, since the HPA undoes any other; set it to 0, or remove it and lower minReplicaCount'
lint.idleWithoutMinimum: 'KEDA requires idleReplicaCount to be under minReplicaCount, and both are 0; remove idleReplicaCount'
lint.unusedCooldown: 'cooldownPeriod does nothing, since it delays only the step to zero; remove it, and use scaleDown: {for: …} in the policy'
lint.sameTarget: 'has the same target as %v (%v), and KEDA allows only one ScaledObject for a target; merge them'
lint.noAddress: 'is missing, so KEDA cannot reach headroom; give the address of headroom''s Service, such as headroom.headroom.svc:9090'
lint.apiVersion: 'apiVersion is %v, which KEDA does not serve; write keda.sh/v1alpha1'
lint.cronOfZero: 'is a floor, so 0 does not turn anything off; to stop the workload then, write a policy with a window that has max: 0'
lint.cronDiffers: 'its start and end do not simply alternate, so headroom and KEDA''s cron trigger differ, first at %v; to follow KEDA, write it as a window with rule: keda'
lint.unnamedTrigger: 'triggers[%v] (%v) has no name, which KEDA needs under a formula; give it one'
lint.unheardTrigger: 'triggers[%v] (%v) does nothing, since the formula hides it and the policy does not read it; make it a signal or a window of the policy, or remove it'
lint.noFormula: 'the trigger that the policy reads scales the object too, past any ceiling, unless the HPA hears only headroom; name this trigger headroom, and under advanced set exactly %v'
lint.cappedTrigger: 'trigger %v %v'
lint.latencyAsTotal: '%v looks like a latency, which replicas do not share as they do a total, so the count would not follow the load; make it a level signal, with above'
lint.throughputAsCapacity: 'the perReplica of %v looks like the throughput that is measured, which falls as replicas are added, so each scale-up asks for another; give a number from a load test or headroom calibrate, or divide events by the time spent on them'
lint.floorOverBudget: 'window %v has a floor of %v, and budget %v can never allow more than %v; lower the floor, or raise the budget'
lint.allReserved: 'budget %v reserves all of its capacity, so it allows only one replica; lower reserved, or raise capacity'
lint.counterAsMeasured: 'the measured of %v looks like a counter, which would be taken for accesses per second and cut the count; wrap it in rate()'
lint.shortLag: 'the measured of %v looks back %v, which is over its measuredLag of %v, so one excess may cut the count twice; shorten the range, or raise measuredLag'

# States
state.steady: Steady
state.paused: Paused
state.scaling-up: Scaling up
state.scaling-down: Scaling down
state.warming-up: Warming up
state.at-maximum: At the maximum
state.window-not-ready: Window not ready
state.no-readings: No readings
state.no-target: No target
state.broken-policy: Broken policy
state.bad-reading: Bad reading
state.cannot-catch-up: Cannot catch up
state.slow-drain: Slow drain
state.stuck: Queue stuck
state.bottleneck: Bottleneck
state.floor-held-back: Window limited
state.conflict: Rules conflict
state.overdrawn: Budget overdrawn
state.out-of-reach: Out of reach
state.floor-at-risk: Window at risk
state.pods-not-ready: Pods not ready
state.rollout-stalled: Rollout stalled
state.no-leader: No leader
state.invalid-call: Invalid call
state.overridden: 'Overridden'
state.override-limited: 'Override limited'
state.invalid-edit: 'Invalid edit'
state.cost-too-low: 'Cost too low'

# Dates. page.dateLayout is a layout of Go's package time.
page.htmlLang: en
page.dateLayout: Jan 2
page.day: '%v %v'
weekday.Mon: Mon
weekday.Tue: Tue
weekday.Wed: Wed
weekday.Thu: Thu
weekday.Fri: Fri
weekday.Sat: Sat
weekday.Sun: Sun

# The page: layout
page.budgets: Budgets
page.next7Days: Next 7 days
page.policyBuilder: Policy builder
page.fleet: Fleet
page.skipToContent: Skip to the content
page.offline: headroom cannot be reached, so this is out of date. Trying again…
page.pausedBySelection: 'Refreshing is paused while text is selected.'
page.staleCluster: 'headroom cannot reach the API server, so the counts and the objects here are as it last saw them.'
page.unreadObjects: 'Objects with a reading that is not current: %v. They are counted at no less than their present replicas, so the need may be much higher.'
page.unsizedFloor: 'floor unknown'
page.search: Search
page.searchHint: Search objects, windows, budgets
page.nothingMatches: Nothing matches “%v”
page.nothingMatchesHint: Try part of a namespace or a name.
page.clearSearch: Clear the search
page.pages: Pages
page.range: '%v–%v of %v'
page.previous: Previous
page.next: Next
page.shadow: shadow
page.verdictHold: Holding, because a scale-down might be wrong
page.verdictIdle: Nothing asks for a replica
page.verdictPaused: An annotation has paused it
page.boundBy: Bound by
page.lateWindow: window %v has started with a floor of %v, and only %v are ready
page.setsCount: sets the count
page.atLeast: at least %v
page.atMost: at most %v
page.moreHeadroom: more headroom
page.opensEarly: opens %v early

# The page: fleet
page.fleetIntro: Every ScaledObject that headroom decides for, those with problems first.
page.objects: Objects
page.needAttention: Need attention
page.changing: Scaling or warming
page.replicas: Replicas
page.object: Object
page.state: State
page.why: Why
page.noObjects: No ScaledObject uses headroom yet
page.noObjectsHint: An object appears here once it has an external trigger with a policy.
page.buildPolicy: Build a policy
page.overriddenObjects: 'Objects under an override: %v'
page.shadowAsks: 'the shadow asks for %v'
page.otherTriggers: 'headroom asks for %v, and the object''s other triggers may ask for more'
page.notActive: 'the object is not active, so KEDA stops it'
page.asksFor: 'headroom asks for %v'

# The page: object
page.bounds: '%v to %v replicas'
page.noDecision: There is no decision, so the count holds.
page.windows: Windows
page.thingsToCheck: Things to check
page.notFound: There is no “%v” here
page.notFoundHint: It may have been deleted, or it may have no headroom trigger.
page.seeFleet: See the fleet
page.decision: Decision
page.shadowNote: 'This is a shadow trigger: it changes nothing.'
page.errorNote: KEDA gets an error, so the HPA holds and a fallback, if there is one, takes over.
page.inactiveNote: KEDA is told that the object is not active, so it stays at zero or goes there.
page.toleranceNote: The HPA's tolerance or behavior keeps it at %v.
page.history: Load and replicas
page.sumOverPods: sum over the pods
page.eventsWaitingUnit: events waiting
page.noReading: no reading
page.asked: '%v asked for'
page.ready: '%v ready'
page.historyNote: A sample per minute since %v. Each replica of headroom keeps up to an hour, from when it is first asked.
page.drain: Drain
page.nothingWaiting: Nothing is waiting.
page.drainGoal: until it is empty, against a goal of %v
page.never: 'Never'
page.notShrinking: The backlog does not shrink.
page.eventsWaiting: Events waiting
page.arriving: Arriving
page.budgetFullRate: At the budget's full rate
page.pods: Pods
page.podsUnknown: headroom does not see this target's pods, so every replica counts as warm.
page.warm: Warm
page.warming: Starting or warming
page.warmIn: warm in %v
page.podNotReady: not ready, %v old
page.andMore: and %v more
page.budget: Budget
page.shared: shared
page.mayRun: May run
page.accessesPerEvent: Accesses per event
page.permittedRate: Permitted rate
page.connections: Connections
page.readings: Readings
page.severalTriggers: 'This object has several triggers, and the HPA takes the highest.'
page.override: 'Override %v: %v'
page.hour: 'Hour'
page.oneDay: 'Day'
page.oneWeek: 'Week'
page.meanOfPods: 'mean of the pods'
page.recordedNote: 'From headroom''s metrics in Prometheus, since %v. Each point is the highest of its period.'
page.age: '%v old'

# The page: budgets
page.budgetsIntro: What each downstream can safely take, and who uses it.
page.ownBudget: one object's own
page.accesses: Accesses/s
page.noCapacity: It has no capacity that can be read now.
page.uses: Uses
page.noBudgets: No policy has a budget
page.noBudgetsHint: A budget keeps consumers from scaling past what their database can take. Add one under budgets in a policy.
page.usesNote: Uses and May run are in replicas. A replica counts until its pod has terminated.
page.inUse: '%v of %v in use'
page.inUseOfUnknown: '%v in use; the capacity cannot be read'
page.unknownCosts: 'Members whose cost cannot be read: %v. Their accesses are missing from the total, so more is in use than it shows.'
page.budgetInDoubt: 'A reading of this budget is failing, so these figures use its last value or its default.'
page.notCounted: 'not counted'
page.unknown: 'unknown'

# The page: windows
page.windowsIntro: The windows to come, and the replicas that the fleet will need at once.
page.peak: Most replicas at once
page.firstNeeded: First needed
page.neededNow: Needed now
page.replicasNeeded: Replicas needed
page.weekNote: At the present load, with each floor counted from when it starts to open, and each override until it ends. Times are in %v.
page.weekNoteInDoubt: 'At the load that can be read, with each floor counted from when it starts to open. Times are in %v.'
page.openUntil: open until %v
page.opensTooOften: opens too often to draw
page.noWindows: No window opens in the next seven days
page.noWindowsHint: A window has replicas ready for a lunch rush or a promo, or caps them at night.

# The page: builder
page.builderIntro: Say when and why to scale, and copy the ScaledObject. Nothing here changes the cluster or runs a query.
page.builderNeedsJavascript: The builder needs JavaScript.
page.whatToScale: What to scale
page.moreSettings: Slow starts, and more
page.scaleByClock: Scale by the clock
page.scaleByClockHint: A window keeps the count above a floor, or under a ceiling, at set times.
page.scaleByLoad: Scale by the load
page.scaleByLoadHint: Each signal proposes a count, and the highest wins.
page.tryIt: Try it
page.tryItHint: These, and each signal's “try” numbers, are only for the preview.
page.preview: Preview
page.add: 'Add: %v'
page.remove: Remove
page.trialTag: try
page.queryHint: PromQL, with $namespace and $target filled in for you. Check that the metric is yours.

# The page: preview
page.blankForm: Add a window or a signal
page.blankFormHint: Its next openings, its decision and the ScaledObject appear here as you type.
page.policyValid: The policy is valid.
page.fixForDecision: 'To see a decision, fix this:'
page.fixForObject: 'To get a ScaledObject, fix this:'
page.queueEmpty: The queue is empty in %v.
page.nextOpenings: Next openings
page.copied: Copied
page.copy: Copy
page.unusable: unusable
page.usesDefault: its default
page.lastGoodReading: last good reading
page.badForm: The form cannot be read, or is over the limit of %v KiB. Shorten its queries.
page.usualPeak: 'the median of the daily peaks on recent days with no promo'
page.heldBack: 'Held back'
page.protectDownstream: 'Protect a downstream'
page.protectDownstreamHint: 'A budget keeps the count under what a database can take.'
page.undoRemove: 'Put back what was removed'
page.startOver: 'Start over'
page.previewIsOld: 'This preview is from before your last change, so it cannot be copied.'

# The builder's fields
form.namespace: Namespace
form.workload: Workload
form.kind: Kind
form.timeZone: Time zone
form.fewestReplicas: Fewest replicas
form.mostReplicas: Most replicas
form.startUpTime: Start-up time
form.startUpTimeHint: 'Until a new replica serves, such as 90s. Empty: learned from the pods.'
form.warmUpTime: Warm-up time
form.warmUpTimeHint: Younger pods are not measured, such as 2m.
form.headroomAddress: headroom's address
form.replicasRunning: Replicas running
form.atTime: At this time
form.atTimeHint: 'Empty: now.'
form.name: Name
form.cpu: CPU
form.cpuHint: Keeps each warm pod near a target.
form.cpuTarget: Target, in cores per pod
form.query: Query
form.cpuTrial: Cores that each pod uses
form.memory: Memory
form.memoryHint: Suits only apps whose memory falls when load is spread.
form.memoryTarget: Target, in MiB per pod
form.memoryTrial: MiB that each pod uses
form.qps: QPS
form.qpsHint: Divides the requests among the replicas.
form.requestsPerReplica: Requests/s per replica
form.headroom: Headroom to keep
form.qpsTrial: Requests/s in all
form.latency: Latency
form.latencyHint: Adds a step of replicas while the p99 is too high.
form.above: Add above, in seconds
form.below: Remove below, in seconds
form.belowHint: 'Empty: a guard beside another signal.'
form.step: Step
form.stepHint: Replicas, or a share of them.
form.latencyTrial: The p99, in seconds
form.backlog: Backlog
form.backlogHint: Runs enough consumers to empty a queue in time.
form.eventsPerReplica: Events/s per replica
form.drainWithin: Empty it within
form.backlogQuery: Query for the events waiting
form.arrivalQuery: Query for the events arriving per second
form.arrivalTrial: Events arriving per second
form.atLeast: At least, replicas
form.atMost: At most, replicas
form.lead: Open early by
form.leadHint: 'Empty: as long as the replicas need.'
form.from: From
form.until: Until
form.days: Days
form.daily: Daily
form.dailyHint: An end before the start is on the next day.
form.weekly: Weekly
form.weeklyHint: Tick the days on which it starts.
form.oneOff: One-off
form.oneOffHint: For a promo or a launch.
form.cron: Cron
form.cronHint: 'Five fields: minute, hour, day of the month, month, day of the week.'
form.expect: 'Expected load'
form.expectHint: 'Per second, or a multiple of the usual peak such as 8x.'
form.ramp: 'Ramp up over'
form.rampDown: 'Ramp down over'
form.rampHint: 'Such as 30m. Empty: at once.'
form.duration: 'Or lasts for'
form.durationHint: 'Such as 2h, in place of Until.'
form.except: 'Except on'
form.exceptHint: 'Such as 2027-01-01, 2027-10-01..2027-10-07.'
form.calendar: 'From the calendar'
form.calendarHint: 'The platform sets its times, and may set its multiple.'
form.calendarEntry: 'Entry'
form.usualTrial: 'Usual daily peak'
form.usualTrialHint: 'For a multiple. headroom reads it from history.'
form.accesses: 'Accesses per request or event'
form.capacity: 'Accesses/s that it can take'
form.connections: 'Connections that it allows'
form.connectionsPerReplica: 'Connections per replica'
form.rateSignal: 'Signal that makes them'
form.rateSignalHint: 'Its name, if there are several of QPS and Backlog.'
form.ownBudget: 'Own budget'
form.ownBudgetHint: 'For a downstream that only this workload uses.'
form.sharedBudget: 'Shared budget'
form.sharedBudgetHint: 'One of the platform''s, which it divides among its members.'
form.onlyLatency: 'latency alone can only add replicas, and would never remove them; add a QPS or CPU signal beside it'
form.accessesNeedALoad: 'needs a QPS or Backlog signal to count them by; add one, or limit only connections'
form.ceilingUnderFloor: '%v is under the %v in “At least”; for a ceiling, empty “At least”'
form.windowDoesNothing: 'the window does nothing; fill in “Expected load”, “At least” or “At most”'
form.notAPercentage: '%v is a percentage, and this field takes an amount; for 80%% of a request of 0.5 cores, write 0.4'
form.expectNeedsALoad: 'needs a QPS or Backlog signal to size the replicas by; add one, or use “At least”'
form.expectIsAmbiguous: 'could be the load of several signals; give a multiple such as 8x, which applies to each'
form.badPlaceholder: '%v is not a placeholder; use $namespace or $target, and write %v to join one to a word'
form.unfinished: 'is only partly filled in; finish it, or clear it'
whatIf.waits: it gets %v once the other members of its shared budgets have scaled down
whatIf.othersMayKeep: the object's other triggers may keep more replicas
form.noStartup: 'With no start-up time, these leads allow nothing for pods to start. headroom adds what it learns from the pods; to see the real lead, fill in “Start-up time”.'

usual.tooFewDays: '%v is unknown: %v of the 15 days before %v have history and no promo, and it needs %v; give the load as a number'
usual.notRead: '%v is unknown until its history has been read'
usual.failed: '%v is not current: %v'
usual.zero: '%v is 0, so no multiple of it gives a floor; check the history of its query, or give the load as a number'

outlook.heldBack: 'window %v asks for %v, but budget %v allows %v at %v; %v'
outlook.capacity: 'a capacity of %v would be enough, and it is %v'
outlook.connections: '%v connections would be enough, and it allows %v'
outlook.notItsLimits: 'its holdWhen is over the line, or one of its figures cannot be read'
outlook.overMaximum: 'window %v asks for %v, but maxReplicaCount is %v; raise it to %v'
outlook.noDecision: 'there is no decision for it, so no floor will open: %v'
outlook.opensAtAnotherTime: 'its window %v does not open with the others, so it was not checked; check its date'
outlook.noOpening: 'window %v has no opening left, or its objects have no target; check its date, or pass --at'
outlook.noSuchWindow: 'no object has a window or a calendar entry named %v; %v'
outlook.go: 'window %v starts in %v with a floor of %v, and nothing that headroom can see is in its way; headroom preflight also checks quotas and nodes'
outlook.noGo: 'window %v starts in %v, and is at risk: %v'
outlook.underTodays: 'window %v expects %v times the usual peak of %v, which is %v, and the load is %v already; check its history, or give the load as a number'
outlook.fewPartitions: 'window %v expects %v/s on %v, which takes %v consumers, and there are %v partitions; add partitions'
outlook.shortLead: 'window %v has a lead of %v, and its replicas take %v to be serving; remove lead, or raise it'
outlook.tooLate: 'window %v starts in %v, and its replicas take %v to be serving; let the HPA''s behavior.scaleUp add more at a time'
outlook.noFloor: 'its window %v has max and no floor, since a calendar''s multiple does not apply beside max; give it an expect of its own if it needs one'
outlook.underCeiling: 'window %v limits it to %v meanwhile, so signals cannot take it above its floor; add the date to that window''s except'
outlook.shadow: 'its trigger with window %v is a shadow, which changes no count; remove shadow'
outlook.otherTriggers: 'it has triggers that are not headroom''s, which may ask for more than was counted'

trigger.noMetrics: '%v reads another trigger, and headroom does not know where KEDA''s metrics are; pass --keda-metrics URL, or set kedaMetrics in the config'
trigger.noValue: '%v is empty: KEDA has no value of trigger %v; if that lasts, see the ScaledObject''s Events'
trigger.badValue: '%v is %v, which cannot be used; check what the trigger reads'
trigger.failing: '%v is stale: KEDA has errors for this object, and has not refreshed trigger %v since. While a trigger fails, KEDA acts on no floor, ceiling or override; see the ScaledObject''s Events, and use paused-replicas to set a count'
trigger.notRefreshed: '%v is stale: KEDA has not read trigger %v for %v; check KEDA''s operator'
trigger.notYetRefreshed: '%v may be old: KEDA has not yet been seen to refresh trigger %v'
trigger.suspended: '%v is stale: the object is or has just been paused, failing or in fallback, so KEDA''s value of trigger %v is not the real one. While a trigger fails, KEDA acts on no floor, ceiling or override'
trigger.notTheOperator: '%v got no trigger''s value from KEDA''s metrics; check that the URL is the operator''s, and not the metrics server''s'
trigger.noHistory: '%v is that of another trigger, which has none; give it with --trace'
trigger.tooLarge: '%v got over %v MiB of metrics from KEDA, which is the limit; check the URL'

crd.missing: 'is missing, and KEDA requires it'
crd.unknownField: 'is not a field of KEDA''s, so the API server refuses or drops it; %v'
crd.misplaced: 'is in the wrong place, so the API server refuses or drops it; move it to %v'
crd.notAnInteger: '%v is not a whole number; outside a trigger''s metadata, write numbers without quotes or units'
crd.notABoolean: '%v is not true or false; write one of those, without quotes'
crd.notAString: 'must be text, so the API server refuses it; put quotes around the value'

scaler.external: 'is another external scaler, which alone knows its target'
scaler.unknown: 'is not a scaler whose one target headroom knows'
scaler.notAverage: 'has metricType %v, which scales in proportion to the pods; write it by hand as a level signal, or as a total'
scaler.badNumber: 'has a %v of %v, which cannot be used; give a plain number'
scaler.fromEnv: 'takes its %v from the workload''s environment; write the number in the trigger'
scaler.noTarget: 'has no %v; give it in the trigger'
scaler.kafkaCap: 'caps the lag that it reports at partitions × lagThreshold; set allowIdleConsumers: "true" on it, and give the signal its partitions'
scaler.cap: 'caps the lag that it reports at partitions × %v; make that key so large that the cap is never reached'

query.variable: 'has the variable %v, which only a dashboard or a template fills in; write its value'
query.notANumber: '%v is neither a number nor a query; write a number in plain digits, such as 80000'
query.unknownFunction: 'calls %v, which is not a function that headroom knows; check its spelling'
query.badRegexp: 'has a label matcher that is not a valid regular expression; check its brackets and backslashes'
query.endsEarly: 'is not a whole query; close each bracket and quote, and give each operator two sides'
query.isRange: 'gives a range of samples, and a reading is one value; wrap it in a function such as rate()'
query.syntax: 'is not a valid query at %v; check its brackets, commas and quotes, which must be plain ASCII ones'
