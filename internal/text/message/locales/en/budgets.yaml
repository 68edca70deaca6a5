# Budgets
limit.accesses: '%v accesses/s at %v per event allow %v events/s, at %v/s per replica'
limit.connections: '%v connections at %v per replica'
limit.lingeringPods: '%v surge or terminating pods still have theirs'
limit.room: 'room for %v: %v'
limit.inDoubt: but %v has no current reading, so there is no scale-down
limit.recentRise: 'but the rise in a class''s share has not lasted %v, so %v stay'
limit.shareIsEmpty: '%v was %v and is now empty, so that share is kept for %v; if such events have really stopped, have the query return 0'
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
