# Budgets
limit.accesses: 每秒 %v 次访问，每个事件 %v 次，即每秒 %v 个事件；每副本每秒处理 %v
limit.connections: 共 %v 个连接，每副本 %v 个
limit.lingeringPods: 另有 %v 个超额或终止中的 Pod 仍占用连接
limit.room: 可容纳 %v 个：%v
limit.inDoubt: 但 %v 没有最新读数，暂不缩容
limit.recentRise: '但某类事件占比的上升尚未持续 %v，因此保留 %v 个'
limit.shareIsEmpty: '%v 原为 %v，现在结果为空，因此沿用该占比 %v；如果这类事件确实已消失，请让查询返回 0'
limit.noisy: 但数值有波动，最近只允许过 %v 个
limit.unknown: '%v 不可用，也没有此前的值可沿用，暂不扩容'
limit.overloaded: 下游过载（%v 高于 %v），暂不扩容
limit.notOverloaded: 下游没有过载
limit.minimumOverdraws: minReplicaCount 超出了 %[1]v：%[3]v中只容得下 %[2]v 个；请调低它或提高预算
limit.oneOverdraws: 即使只有一个副本也会超出 %v；请提高预算，或让消费者遵守许可速率
limit.outOfReach: '分得的 %v无法达到：HPA 会忽略从 %v 起的小幅变化，而更大的变化会超出预算；请设置 behavior.scaleUp.tolerance: 0（Kubernetes 1.35 及以上）'
limit.corrected: '根据下游的实测值，成本是声明值的 %v 倍'
limit.spared: '但它只按实测值超出容量的比例缩容，因此不会低于 %v'
limit.measuredOver: '下游实测为每秒 %v 次访问，超过了容量 %v，因此不扩容'
limit.measuredNoLeader: '只有 leader 知道每个事件的实际成本，因此在选出 leader 之前不扩容'
limit.otherTraffic: '%v 实测为每秒 %v 次访问，超过了容量 %v，且缩容无法消除超额；请排查其他流量，并将其计入 reserved'
limit.slightExcess: '%v 实际承受每秒 %v 次访问，超过容量 %v，但超出部分不足以减少一个副本；请调高 accesses 或 reserved，headroom calibrate 可以估算它们'
limit.costTooLow: '%v 实测的访问量是声明值的 %v 倍，因此所有成本都按此倍数放大；请调高 accesses 或 reserved，可用 headroom calibrate 估算'
shared.part: 共享预算：申请 %v，分得 %v 个
shared.rate: 即每秒 %v 个事件，每个事件 %v 次访问
shared.keeps: 保留 %v 个，因为只有最新且稳定的数值才能触发缩容
shared.takeover: headroom 刚刚接管，正在等待 HPA 稳定
shared.handover: 其他成员释放之前只能用 %v 个
shared.noLeader: 共享预算：只有能看到集群状态的 leader 才会追加份额
shared.minimumsOverdraw: 各成员的最小副本数之和超出了 %v；请调低某个 minReplicaCount 或提高预算
shared.overdraftOfAccesses: 此对象超出了它在 %[2]v 中 %[1]v 的份额，每秒超出 %[3]v 次访问；请调低 minReplicaCount 或开销，或请平台提高份额
shared.overdraftOfConnections: 此对象超出了它在 %[2]v 中 %[1]v 的份额，超出 %[3]v 个连接；请调低 minReplicaCount 或开销，或请平台提高份额
