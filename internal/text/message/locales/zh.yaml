# headroom's sentences in Simplified Chinese. See en.yaml.

# Joining messages
text: '%v'
and: '%v；%v'
list: '%v，%v'
at: '%v: %v'
lines: "%v\n%v"
hidden: （详见 headroom 的日志）
replicas: '%v 个副本'
replicas.one: '%v 个副本'

# Signals
total.noLoad: 没有负载
total.size: 负载 %v，每副本承载 %v
total.sizeWithHeadroom: 负载 %v，每副本承载 %v，预留 %v 余量
total.spare: 另加 %v 个备用
total.forecast: 当前负载为 %[1]v，预测 %[3]v 后为 %[2]v
total.plan: '当前负载为 %v；为使未处理的负载不超过 %v，预测值加上 %v 的余量，并保持 %v'
podUsage.size: '%v 个已预热的 Pod 共使用 %v，每个的目标是 %v'
podUsage.unready: 另有 %v 个变为未就绪的 Pod 计作 %v
podUsage.cold: 尚未计入的 %v 个不会引起扩缩容
podUsage.noSamples: '%v 在目标的 %v 个已预热 Pod 上都没有可用样本；请检查查询的 %v 标签是否为 Pod 名称'
level.above: '%v 高于 %v'
level.notAbove: '%v 未超过 %v'
level.below: '%v 低于 %v'
level.between: '%v 介于 %v 和 %v 之间'
level.stepUp: '%v 高于 %v：增加 %v 个'
level.stepDown: '%v 低于 %v：减少 %v 个'
level.cooldown: 但距上次扩缩容还不到 %v 的冷却时间
level.warming: 但上次扩出的副本尚未预热完成
level.pending: 但上次扩出的副本中还有 %v 个尚未启动
level.lastReplica: 但 level 信号会保留最后一个副本
level.noImprovement: '%[1]v 在 %[3]v时为 %[2]v，在 %[5]v 个时为 %[4]v：扩容没有效果，请排查下游'
guard.idle: 兜底信号无需介入
guard.keeps: 兜底信号暂时保留已增加的副本，%v 后退回一步
backlog.size: 每秒流入 %v，积压 %v，要在 %v 内清空需每秒处理 %v，每副本每秒处理 %v
backlog.startup: 另为 %v 的启动时间多加副本
backlog.untilDrained: 保留 %v 个直到积压清空
backlog.stalled: 消费者最近停顿过并被重新扩容，因此保留 %v 个
backlog.partitions: 但只有 %v 个分区
backlog.waitsElsewhere: 但现有副本正在等待别的资源
backlog.stuck: '%v 卡住了：最早的事件已等待 %v，超过了要求的 %v；请排查阻塞的分区或反复失败的事件'
backlog.bottleneck: '%v 每秒只完成 %v，而已预热的副本本可完成 %v：瓶颈在别处，扩容只会更糟'
backlog.uneven: '%v 个分区无法均分给 %v 个副本，最忙的副本会跟不上'
signal.noisy: 负载有波动，最近需要过 %v 个，因此保留

# Holds and waits
hold.unusable: '%v 不可用，副本数保持不变'
hold.default: 但 %v 正在使用默认值，默认值不会触发缩容
hold.lastReading: 但 %v 沿用的是上一次的有效读数，它不会触发缩容
hold.learning: 但在预测读完历史数据之前，副本数保持不变
hold.rollout: 发布期间信号不触发缩容
hold.unready: 超过四分之一的 Pod 未就绪期间及其后不久，信号不触发缩容
hold.noCluster: headroom 无法访问 API server 期间，信号不触发缩容
hold.standby: 除上限外，只有 leader 才会缩容
hold.negative: '但 %v 的读数是 %v，可能表示未知，因此不缩容；请为它设置 arrivalRate'
wait.scaleUp: 过去 %v 内，信号并未持续要求扩容
wait.scaleDown: 过去 %v 内，信号并未持续要求缩容
wait.noHistory: headroom 只观察了信号 %v，而 scaleDown 需要等待 %v
replica.noCluster: headroom 看到的集群状态可能已过时；如果持续出现，请检查它能否访问 API server
replica.noLeader: 这个 headroom 副本连不上 leader；如果持续出现，请检查 Lease 和副本之间的网络
call.invalid: 对 Decide 的调用无效，副本数保持不变：%v

# Drains
drain.slow: '%v 需要 %v 才能清空，超过了要求的 %v：%v'
drain.cannotCatchUp: '%v 追不上：每秒流入 %v、处理 %v，积压每秒增加 %v；%v'
drain.beforeCeiling: '%[1]v 来不及在窗口 %[2]v 于 %[4]v 把副本数限制为 %[3]v 之前清空；请缩短 drainWithin，或调整窗口'
drain.needsCapacity: '%v 需要每秒 %v 次访问的容量'
drain.needsSharedCapacity: 仅此对象就需要 %v 提供每秒 %v 次访问的容量
drain.partitions: 只有 %v 个分区，请增加分区
drain.rounding: 原因是副本数向下取整，%v 其实允许每秒 %v：请让消费者遵守许可速率并设置 rateLimited，否则 %v
drain.podsNotStarting: 有 %v 个 Pod 无法启动
drain.boundBy: 副本数受 %v 限制
keda.noScaleUp: 扩容已被禁用

# Windows
ceiling.open: 至多 %v 个，直到 %v
floor.open: 至少 %v 个，直到 %v
floor.lead: 至少 %v 个，提前 %v 开启，以便在 %v 就绪
floor.ramp: 已爬升 %v，目标 %v 个，将于 %v 达到
floor.expected: 按预期的 %v 计算：%v
floor.inDoubt: 因 %v 不可信而保持副本数
floor.overCeiling: 窗口 %[1]v 要求 %[2]v，压过了窗口 %[4]v 的上限 %[3]v
floor.overMaximum: 窗口 %v 要求 %v，但 maxReplicaCount 只有 %v；请调高它
floor.limitedByBudget: 窗口 %v 要求 %v，但预算 %v 只允许 %v 个；请提高预算或降低下限
floor.paused: 窗口 %v 需要 %v（%v 开始），但对象已暂停在 %v 个；请去掉暂停注解
floor.scaleUpPaused: 窗口 %v 需要 %v（%v 开始），但扩容已暂停；请去掉注解 paused-scale-out
floor.scaleUpDisabled: 窗口 %v 需要 %v（%v 开始），但扩容已被禁用；请去掉 behavior.scaleUp.selectPolicy
floor.unknownStartup: 窗口 %v 可能来不及：还没有 Pod 能说明启动需要多久，提前量未计入这段时间；请设置 startup
floor.latePods: 窗口 %v 需要 %v（%v 开始），但只有 %v 个已就绪或能按时就绪；请排查其余 Pod 为何迟到
floor.notReady: 窗口 %[1]v 已于 %[2]v 开始，%[4]v中只有 %[3]v 个就绪；请排查 Pod 为何启动缓慢，或加大窗口的提前量
floor.notReadyPaused: 窗口 %[1]v 已于 %[2]v 开始，%[4]v中只有 %[3]v 个就绪；对象已暂停，请去掉暂停注解
floor.outOfReach: '窗口 %v 的下限无法达到：HPA 会忽略从 %v 到 %v 的变化，而更大的变化会突破上限；请设置 behavior.scaleUp.tolerance: 0（Kubernetes 1.35 及以上）'
floor.limitedInDoubt: '窗口 %v 需要 %v，但预算 %v 只允许 %v 个，因为 %v 无法读取；请修复该读数'
floor.limitedWithNoLeader: '窗口 %v 需要 %v，但预算 %v 在 leader 能访问集群之前只允许 %v 个；请检查 API server 和 Lease'
floor.overridden: '窗口 %v 需要 %v（%v），但人工干预 %v 会限制副本数直到 %v；请提前结束它'
floor.multiple: '按 %[2]v 日常峰值（%[3]v）的 %[1]v 倍计算：%[4]v'
floor.rampDown: '下限 %[2]v 个的 %[1]v，将于 %[3]v 降到零'
floor.unknownUsual: '窗口 %v 无法确定下限，期间只会保持副本数：%v'
floor.skippedMultiple: '窗口 %v 没有为 %v 设置下限，因为它没有可供相乘的历史；请为该信号设置 arrivalRate，或在窗口中为它填写 expect'

# Overrides
override.terms: '%v，直到 %v：%v'
override.factor: '负载和下限所需的 %v 倍'
override.holdScaleDown: '不缩容'
override.holdAll: '不扩容也不缩容'
override.min: '至少 %v'
override.max: '至多 %v'
override.overFloor: '人工干预 %v 把副本数限制为 %v，压过了窗口 %v（它需要 %v）'
override.paused: '对象处于暂停状态，人工干预 %v 不起作用；请删除暂停注解'
override.limited: '人工干预 %v 需要 %v，但 %v 把副本数限制为 %v'
override.outOfReach: '人工干预 %v 需要 %v，但 HPA 因其容差或 behavior 停留在 %v'
override.exceeded: '人工干预 %v 至多允许 %v，但 %v 使副本数保持在 %v'
override.otherTriggers: '人工干预 %v 无法限制不属于 headroom 的触发器，因为 HPA 取最大值；请检查该对象的其他触发器'
override.badFactor: '%v 不是 1 到 %v 之间的倍数；增加一半请写 1.5，降低副本数请用 max'
override.doesNothing: '不起任何作用；请填写 factor、min、max 或 hold'
override.notAName: '%v 不是名称；请逐个列出，不要带命名空间或 *'
override.emptyList: '为空；请列出名称，或删除它以选择全部'
override.tooLong: '%v 超过了 %v 的上限；长期的改动请写进策略'
override.overruled: '人工干预 %v 需要 %v，但人工干预 %v 将副本数限制在 %v；请先结束后者'
override.lowerMax: '人工干预 %v 允许 %v，但人工干预 %v 只允许 %v；请先结束后者'
override.unread: '人工干预 %v 无法对没有可用读数的信号加倍；请改用 min'
override.waits: '人工干预 %v 要等 HPA 的缩容窗口 %v 过后才会降低副本数；如需立即生效，请把 behavior.scaleDown.stabilizationWindowSeconds 设为 0，或把对象暂停在 %v'

# History
history.query: '历史查询'
history.howToRecord: '历史来自 headroom 自身的指标，请让 Prometheus 抓取 headroom，并在配置的 history.source 中指定该数据源'
history.noSource: '没有可查询的数据源；%v'
history.noneAt: '没有 %v 在 %v 的记录（数据源 %v）；请检查名称和时间；%v'
history.noneSince: '没有 %v 自 %v 以来的记录（数据源 %v）；请检查名称和时间；%v'
history.badPeriod: '时间段为 %v，必须在 1s 到 %v 之间；请检查 since 和 until'
history.busy: '其他历史查询耗时过长；请重试'

# Budgets
limit.accesses: 每秒 %v 次访问，每个事件 %v 次，即每秒 %v 个事件；每副本每秒处理 %v
limit.connections: 共 %v 个连接，每副本 %v 个
limit.lingeringPods: 另有 %v 个超额或终止中的 Pod 仍占用连接
limit.room: 可容纳 %v 个：%v
limit.inDoubt: 但 %v 没有最新读数，暂不缩容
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

# Pods, and what KEDA does
pods.unready: 已启动过的 %[2]v 个 Pod 中只有 %[1]v 个就绪，信号不触发缩容；请排查过载或反复崩溃
pods.unschedulable: '%[2]v中有 %[1]v 个无法调度；请增加节点，或调低 Pod 的 requests'
pods.notStarted: '%[2]v中有 %[1]v 个没有启动；请查看 Pod 的事件和命名空间的 ResourceQuota'
pods.noneReady: '%v 在 %v 之后仍无一就绪；请查看 Pod 的事件和就绪探针'
pods.rolloutStalled: 发布已有 %v 没有创建 Pod，结束之前信号不触发缩容；请完成发布或回滚
keda.pausedAt: 副本数由注解 paused-replicas 决定
keda.pausedScaleOut: 注解 paused-scale-out 阻止了扩容
keda.pausedScaleIn: 注解 paused-scale-in 阻止了缩容
keda.idle: 对象不活跃，KEDA 会把它缩到 idleReplicaCount
keda.minimum: ScaledObject 至少保留 %v 个
keda.maximum: ScaledObject 至多允许 %v 个
keda.formula: '对象未激活；使用公式时，只有返回 0 才能让 KEDA 知道这一点'

# Readings. The first argument is the reading's name.
reading.notRefreshed: '%v 无法刷新'
reading.usesDefault: '%v（暂用默认值 %v）'
reading.usesLast: '%v（沿用上一次的有效读数）'
reading.notRead: '%v 尚未读取'
reading.noAnswerYet: '%v 尚未收到结果'
reading.nan: '%v 是 NaN；若这表示没有负载，请设置 onEmpty: zero'
reading.infinite: '%v 是无穷大；请检查是否除以了 0'
reading.negative: '%v 是负数（%v）；若无妨，请用 clamp_min(…, 0) 包住查询'
reading.zero: '%v 是 0，但它必须大于 0'
reading.overOne: '%v 是 %v，而比例至多为 1；百分数请除以 100'
reading.empty: '%v 的结果为空；请检查查询的标签，若没有序列即表示没有负载，请设置 onEmpty: zero'
reading.noRow: '%v 的结果为空：指标目录的结果中没有 %v 这一行；请检查标签，或设置 onEmpty: zero'
reading.severalSeries: '%v 返回了 %v 条序列；请用 sum() 包住查询'
reading.severalRows: '%[1]v 有 %[2]v 条序列匹配 %[3]v；请用 labels 缩小范围，或在指标目录中求和'
reading.severalInHistory: '%v 在 %v 有多条序列；请用 sum() 包住查询'
reading.severalForPod: '%v 中 Pod %v 有多条序列；请用 sum by (%v) 包住查询'
reading.noPodLabel: '%v 有一条序列缺少 %v 标签；请按它分组，或设置 podLabel'
reading.badSample: '%v 有异常样本：%v'
reading.pod: Pod %v 的样本
reading.noRecentSample: '%v 已过期：%v 没有最近的样本；请检查它是否仍在被抓取'
reading.tooOld: '%v 已过期：%v 最新的样本是 %v 之前的，超过了 maxAge（%v）；请检查它是否仍在被抓取'
reading.range: '%v 是区间向量，不是单个数值；请用 rate() 或 last_over_time() 等函数包住它'
reading.string: '%v 是字符串，不是数值；请检查引号'
reading.histogram: '%v 是直方图，不是单个数值；请用 histogram_quantile() 或 histogram_count() 包住它'
reading.podAndContainers: '%v 对 Pod %v 有多条序列，其中一条是该 Pod 的合计；请在选择器中加上 container!=""，再用 sum by (%v) 包住查询'
source.none: '%v 没有可查询的数据源；请传入 --prometheus URL 或 --config FILE'
source.timeout: '%v 超时：数据源 %v 在 %v 内没有响应'
source.unreachable: '%v 无法连接数据源 %v：%v'
source.refused: '%v 被数据源 %v 拒绝：%v'
source.httpStatus: '%[1]v 从数据源 %[3]v 收到 HTTP %[2]v'
source.notTheAPI: '%v 从数据源 %v 收到的不是查询 API 的响应；请检查它的 URL 和凭据'
source.partial: '%v 从数据源 %v 收到的结果不完整；请检查它的存储节点'
source.maybePartial: '%v 从数据源 %v 收到的结果可能不完整：%v'
source.tooLarge: '%v 收到的响应超过了 %v MiB 的限制；请用 sum by (…) 聚合查询'
source.garbled: '%v 收到的响应中的序列无法解析；请检查数据源的 URL'
source.tooManySeries: '%v 返回的序列超过了 %v 条的限制；请用 sum by (…) 聚合查询'
source.tooManyInNamespace: '%v 会使此命名空间的查询合计超过 %v 条序列的限制；请缩小查询范围'
source.overdue: '%v 没有按时刷新；数据源响应缓慢，或此命名空间的慢查询过多'
source.noCredentials: '登录失败：%v'
source.noRegion: 'AWS 区域未知；请设置 sigv4.region'
source.paused: '%v 未发送：数据源 %v 要求暂停到 %v'
source.redirected: '%v 过长，无法使用 GET，而数据源 %v 重定向了 POST，查询因此丢失；请为数据源配置最终的 URL'
forecast.noHistory: '%v 没有预测，因为%v'
forecast.history: 它的历史数据
forecast.tooMany: '%v 没有预测，因为 headroom 至多保留 %v 个；请在最不需要的地方关闭预测'

# Objects and their targets
object.tooManyTriggers: headroom 触发器超过 %v 个；请把它们合并为一个策略
object.tooManyObjects: headroom 至多接受 %v 个对象，每个命名空间至多 %v 个；请删除一些，再重新应用此对象
object.metricType: '%v 会把 headroom 的结果乘以就绪的 Pod 数；请去掉 metricType，或设为 AverageValue'
object.justChanged: 刚刚发生变更；请重试
target.missing: 它的目标 %v %v 不存在；请创建它，或修正 scaleTargetRef
target.loading: headroom 仍在加载所有 %v
target.cannotWatch: headroom 无法监听 %v %v：%v；请检查 scaleTargetRef，并确认 headroom 的角色可以 list 和 watch 这种资源
target.noSuchKind: 集群中没有这种资源
target.noScale: 它没有 /scale 子资源
target.noSuchVersion: 它的定义中没有这个版本

# Any YAML value. A value that is quoted back is the first argument.
yaml.missing: 未填写；%v
yaml.unknownKey: 未知的键；%v
yaml.keyTwice: 重复填写；请只保留一个
yaml.notAMap: '必须是由“键: 值”组成的映射'
yaml.notAList: 必须是列表；请以 "- " 开始每一项
yaml.notAScalar: 必须是单个值；以 { 或 [ 开头的文本请加引号
yaml.badMerge: 必须指向一个要合并的映射
yaml.noValue: 没有值；请填写，或删除这个键
yaml.tooManyEntries: 有 %v 项；上限是 %v 项
yaml.notAName: '%v 不是有效的名称；请使用至多 63 个字母、数字、- 和 _'
yaml.nameUsedTwice: '%v 重名了；请修改其中一个'
yaml.notKnown: '%v 无法识别；%v'
yaml.notABool: '%v 既不是 true 也不是 false'
yaml.notANumber: '%v 不是数字；请只写数字，如 1500 或 0.4，不带单位和分隔符'
yaml.shareForNumber: '%v 是比例；请按读数自身的单位填写，如 %v 或 %v'
yaml.negative: 不能为负数
yaml.notPositive: 必须大于 0
yaml.notAWholeNumber: '%v 必须是 %v 到 %v 之间的整数'
yaml.percentWithoutSign: '%v 不是比例；请写 %v%% 或 %v'
yaml.notAShare: '%v 不是 0%% 到 100%% 之间的比例；请写成 30%% 或 0.3'
yaml.noUnit: '%v 缺少单位；若是秒，请写 %vs'
yaml.notADuration: '%v 不是时长；请写成 90s、1h30m 或 7d'
yaml.durationTooLong: '%v 超过了 10y 的上限'
yaml.zeroDuration: 必须大于 0s
yaml.syntax: '不是有效的 YAML：%v；请使用普通空格（不要用制表符、不换行空格或 ``` 围栏），并给以 * 开头或含有 {、[、逗号、": " 的值加上引号'
yaml.secondDocument: 第 %v 行：这里开始了第二个 YAML 文档；请删除 ---
yaml.tooDense: 第 %v 行：小值过多：这个大小的文件至多可以有 %v 个 %v 字符；请拆分文件，或去掉 headroom 不读取的数据
yaml.tooDeep: 第 %v 行：嵌套超过 %v 层；请减少嵌套
yaml.tooManyValues: 第 %v 行：展开别名后超过 %v 个值；请缩小它
yaml.tooManyBytes: 第 %v 行：展开别名后超过 %v 字节；请减少对长值的别名引用
yaml.moreProblems: 还有更多问题；请先修正以上这些
suggest.nearest: 是不是想写 %v？
suggest.oneOf: 请使用以下之一：%v
suggest.none: 没有可选项

# What a missing value should be
give.name: 请填写一个不重复的名称
give.query: 请填写 PromQL 查询
give.load: 请填写单个副本能承受的负载
give.target: 请填写每个 Pod 的目标用量
give.above: 请填写扩容阈值
give.eventRate: 请填写单个副本每秒处理的事件数
give.drainWithin: 请填写清空时限，如 10m
give.duration: 请填写时长
give.freshness: 请填写 maxAge 所针对的选择器
give.start: 请填写开始时间
give.endOrDuration: 请填写结束时间
give.cron: 请填写五段 cron
give.count: 请填写副本数
give.amount: 请填写每秒访问次数
give.capacity: 请填写下游每秒能承受的访问次数
give.accesses: 请填写每个事件的访问次数
give.accessesForClasses: 请填写每个事件的访问次数，各类别在此基础上加倍
give.maxConnections: 请填写下游允许的连接数
give.connections: 请填写单个副本打开的连接数
give.onlyConnections: '此预算只限制连接数，请填写 {perReplica: N}'
give.holdLevel: 请填写反映下游负载的读数
give.holdAbove: 请填写停止扩容的阈值
give.share: 请填写此类事件所占的比例
give.factor: 请填写此类事件的开销是普通事件的几倍
give.profile: 请填写此 profile 的策略
give.url: 请填写查询 API 的基础 URL
give.certificate: 请填写 TLS 所需的服务端证书
give.certificateKey: 请填写服务端证书的私钥
give.receiverType: 请填写 dingtalk、feishu、wecom、slack 或 webhook
give.urlFile: 请填写保存 webhook URL 的文件，该 URL 属于凭据
give.kubernetesName: 请填写名称
give.replicas: 请填写副本数
give.address: 请填写 headroom 的 Service 地址
give.trial: 请填写用于试算的数字
give.apiVersion: '请填写 headroom.headroom.github.io/v1alpha1'
give.until: '请填写结束时间，例如 2026-11-11T05:00:00Z'
give.length: '请填写持续时间，例如 2h'
give.reason: '请填写原因，供之后查看的人参考'
give.operator: '请填写 In、NotIn、Exists 或 DoesNotExist'
give.credential: '此登录方式需要它'

# Policies
policy.missing: 触发器没有策略；请提供含有信号或窗口的策略，或指定 profile
policy.lastValid: '策略有误，当前沿用上一个有效的策略：%v'
policy.tooLarge: 有 %v 字节，上限是 %v；请把通用的部分移到 profile 中
policy.notAMap: '必须是含有 signals 或 windows 的映射；请写在 "policy: |" 之下'
policy.profileTwice: 在策略内外都填写了；请只保留一个
policy.withKEDAKeys: 不能与 policy 或 profile 同时使用；请把它移到策略中
policy.waitIsNotAMap: '必须是映射，如 {for: 5m}'
policy.asksForNothing: 策略没有任何要求；请添加信号或窗口
policy.onlyGuards: 所有信号都只是兜底，平时不会要求任何副本；请填写缩容阈值，或再添加一种其他信号
policy.sourceKey: 属于数据源而非触发器；请删除它，并在平台配置中设置数据源的 %v
policy.unknownAddress: 不是已配置数据源的 URL；请删除它以使用默认数据源，或请平台添加
signal.noKind: 需要以下键之一：%v
signal.severalKinds: 同时有 %v，但一个信号只能属于一种类型；请拆分它
signal.allHeadroom: '%v 即 100%%，副本将无法承载任何负载；请写更小的比例，如 30%%'
signal.badStep: '%v 不是有效的步长；请写大于 0 的整数，或 50%% 这样的比例'
signal.belowOverAbove: '%v 高于扩容阈值（%v）；请对调两者'
signal.holdForWithBelow: 只适用于没有 below 的兜底信号；请删除其中一个
signal.max: '该信号最多请求 %v 个'
signal.badGoal: '%v 不是 0.0001%% 到 10%% 以下的目标；请写成 0.1%% 这样，带上百分号'
signal.goalWithoutForecast: '需要预测，而 forecast: false 关闭了预测；请删除其中之一'
input.tooLong: 有 %v 字节，上限是 %v；请把它移到记录规则中
input.queryAndMetric: 同时有 query 和 metric；请只保留一个
input.noQuery: '需要 query、metric 或 trigger；以 { 开头的 PromQL 请加引号'
input.notASelector: '%v 不是单纯的选择器；函数的结果总是最新的，请写成 up{job="checkout"} 这样'
input.sourceClosed: 数据源 %v 未对命名空间 %v 开放；请改用其他数据源，或请平台开放
input.catalogOnly: '数据源 %v 只提供指标目录；请用 {metric: 名称} 代替 PromQL'
input.foreignRows: 不能设置 %v：对象只能读取自己命名空间的行；请删除它
input.placeholdersTooLong: 有一个标签的占位符展开后超过了 %v 字节的限制；请减少占位符
input.badPlaceholder: '%v 不是占位符；请使用以下之一：%v'
input.needsLabel: 需要 ScaledObject 上有 %v 标签；请添加它，或在这里填写 labels
input.triggerAndQuery: '同时有 trigger 和 query 或 metric；请只保留一个'
input.triggerOnEmpty: '不能与 trigger 同用：只有 KEDA 读取失败时触发器才没有值；请删除'
input.triggerInPlatform: '不能用于共享预算，因为对象只能读取自己的触发器；请给出数字或查询'
input.noSuchTrigger: '%v 不是此 ScaledObject 中可读取的触发器；%v'
input.nameATrigger: '请把这个名称赋给一个不是 cpu、memory 或 headroom 自身的触发器'
input.triggerHasNoPods: '需要每个 Pod 一条序列，而触发器只有一个值；请改用查询，或把信号改为 total'
input.triggerHasNoHistory: '需要负载的历史，而触发器没有历史；请用查询读取负载，或删除此项'
window.maxUnderMin: '%v 小于下限（%v）；请对调两者'
window.noTotalSignal: 没有可作用的 total 信号；请添加一个，或填写 min
window.notATotalSignal: '%v 不是此策略的 total 或 backlog 信号；%v'
window.emptyExpect: '为空；请填写信号的预期负载，例如 {qps: 4000} 或 {qps: 8x}'
window.withCalendar: 不能与 calendar 同时使用，时间由后者给出；请删除其中一个
window.endAndDuration: 不能与 end 同时使用；请只保留一个
window.doesNothing: 不起任何作用；请填写下限或上限
window.noDays: 一天都没有选，窗口永远不会开启；请至少选择一天
window.incomplete: 需要开始时间，以及结束时间或时长
window.endBeforeStart: 结束早于开始；请对调两者，或修正日期
window.startEqualsEnd: 开始与结束相同；请把结束时间改晚一些
window.endNeverComes: 结束时间永远不会到来；请检查它的日和月
window.onlyStartExcluded: days 或 except 排除了唯一的开始时间，永远不会开启；请删除它们
window.neverOpens: 永远不会开启；请检查开始时间的日和月
window.dateAfterRepeat: 结束是日期而开始是重复的；请都写成日期，或都不写成日期
window.notAMultiple: '%v 不是日常峰值的倍数；请写成 8x 这样，最大 %vx'
window.noHistory: '%v 没有可相乘的历史；请用查询作为它的负载或 arrivalRate，或在 expect 中给出数字'
window.nothingToMultiply: '没有可供相乘的 total 或 backlog 信号；请添加一个，或填写 min'
window.notForKEDA: 'rule: keda 需要重复的 start 和 end，且不能有 duration、days 或 except；请删除 rule 或这些键'
time.notAZone: '%v 不是 IANA 时区；请写成 Asia/Shanghai、Europe/Berlin 或 UTC'
time.zoneInCron: '%v 含有时区；请把时区写在 timezone 中，这里只写五段 cron'
time.notATime: '%v 不是时间；请写 2026-11-11 20:00、20:00，或五段 cron，如 0 20 * * Mon-Fri'
time.badCron: '%v 不是有效的 cron：%v'
time.notFiveFields: '%v 不是五段 cron'
time.badOffset: '%v 的时区偏移不可能存在；请写成 +08:00 这样'
time.notATimeOfDay: '%v 不是一天中的时刻；请使用 00:00 到 24:00'
time.notADate: '%v 不是 1970 年以后的日期；请写成 2026-10-01 这样'
time.notADateRange: '%v 不是日期或日期范围；请写成 2026-10-01、2026-10-01..2026-10-07，或用月-日表示每年，例如 11-15'
time.rangeBackwards: '%v 的结束早于开始；请对调两个日期'
time.notADay: '%v 不是星期几；请写成 Mon，或 Mon-Fri 这样的范围'
time.notADateAndTime: '%v 不是日期和时间'
time.notRFC3339: '%v 不是带时区的时间；请写成 2026-11-11T13:00:00+08:00 这样'
time.badMinute: '%v 不是有效的分钟；请用 0 到 59，可用列表、范围或小于 60 的步长'
time.badHour: '%v 不是有效的小时；请用 0 到 23，可用列表、范围或小于 24 的步长'
time.badDayOfMonth: '%v 不是有效的日期；请用 1 到 31，或用 L 表示最后一天，可用列表、范围或步长'
time.badMonth: '%v 不是有效的月份；请用 1 到 12 或 Jan 到 Dec，可用列表、范围或步长'
time.badDayOfWeek: '%v 不是有效的星期；请用 0 到 7 或 Sun 到 Sat，可用列表、范围或步长'
budget.isShared: '%v 是平台的预算，不能在这里设置；请删除它'
budget.noCapacity: 未填写，平台也没有名为 %v 的预算；请填写每秒访问容量，或改用平台的预算
budget.notAMember: '%v 不是平台预算 %v 的成员；请平台把它加入 members'
budget.sharesOverAll: 各比例合计 %v；总和不能超过 100%%
budget.notARateSignal: '%v 不是此策略的 total 或 backlog 信号；%v'
budget.noRateSignal: 没有信号能通过 perReplica 给出事件速率；请添加 total 或 backlog 信号，或只限制连接数
budget.severalRateSignals: 未填写，而多个信号都有 perReplica；请指明哪个信号的事件会用到此预算
budget.measuredWithoutCapacity: '没有可供比较的 capacity；请为预算设置 capacity，或删除此项'
budget.lagWithoutMeasured: '没有 measured 时不起作用；请添加 measured，或删除此项'
budget.classNamedMeasured: '读数 %v.measured 属于预算本身；请给该类别换一个名字'
budget.lagTooLong: '%v 超过了上限 %v，下游超载时每次缩容都要等这么久；请用更短的区间计算速率'

# The platform's config
platform.noSuchSource: '%v 不是已知的数据源；%v'
platform.noSuchMetric: '%v 不是已知的指标；%v'
platform.noSuchProfile: '%v 不是已知的 profile；%v'
platform.noSuchCalendarEntry: '%v 不是已知的日历条目；%v'
platform.noEntries: 它们来自平台配置（--config），而这里没有可用的
platform.lookItUp: 请在平台配置中查找它的名称
platform.nestedProfile: 不能在 profile 中使用；请把那个 profile 的内容复制到这里
platform.zeroShare: 必须大于 0；要排除某个对象，请不要把它列入 members
platform.notAPattern: '%v 不是有效的模式；请用 * 表示任意字符'
platform.prometheusWithSources: 不能与配置中的 sources 同时使用；请把它加入其中
platform.notAURL: 不是 URL；请写成 http://prometheus.monitoring:9090 这样
platform.badStateName: '%v 不能用作 Lease 和 ConfigMap 的名称；请使用小写字母、数字和 -'
platform.notAnAddress: '%v 不是地址；请写 HOST:PORT，如 10.0.0.7:9090'
platform.notALabelName: '%v 不是合法的标签名；请使用字母、数字和 _'
platform.badHTTPValue: '的值不是此键接受的类型；请参阅 Prometheus 文档中的 http_config'
platform.severalSignIns: '在多处设置了凭据（%v）；请只保留一处'
platform.oneAzureMethod: '必须且只能有以下之一：%v'
receiver.needsNoSecret: 没有用处，%v 不使用签名；请删除它
receiver.notALabelKey: '%v 不是标签的键；请写成 example.com/app-id 这样'
receiver.noKinds: 为空；请从 %v 中选择，或删除它以发送全部
receiver.urlForFile: 是 URL；请把它放进文件（如挂载的 Secret），并填写该文件的路径

# Flags and the builder's form
flag.noValue: 缺少值；请写 READING=%v
flag.notAReading: 不是这些策略的读数；%v
flag.notAnObject: '%v 不是其中的对象；%v'
flag.readingGivenTwice: 重复给出；请只保留一个，或用 OBJECT:%v 为每个对象单独给出
flag.noAge: 缺少时长；请写 NAME=AGE，如 %v=40s
flag.notWholeSeconds: 必须是 %v 到 %v 之间的整数秒
flag.impossible: '%v 超出了此读数的取值范围'
flag.actualLoad: '这是负载，而不是策略中可能有误的数值；请使用 --scale、--trace 或 --set'
flag.notALoss: '%v 格式不对；请写成 比例@时间，例如 33%%@2027-11-11T00:05:00Z，或从开始算起的 33%%@10m'
flag.notAFactor: '%v 不是倍数；如需增加一半，请写 1.5 或 +50%%'
flag.notAnObjectName: '%v 不是 Kubernetes 允许的名称；请使用小写字母、数字和连字符'
flag.severalObjects: '是多个对象共有的读数；请指明其中一个，例如 %v'
form.notAKubernetesName: '%v 不是有效的 Kubernetes 名称；请使用小写字母、数字和 -'

# What validate warns of
lint.metricType: metricType：%v；在此之前 headroom 拒绝作答
lint.cachedMetrics: useCachedMetrics 会让 HPA 依据旧的结果行动，而 headroom 本就从内存作答；请删除它
lint.scalingModifiers: scalingModifiers 会在结果到达 HPA 之前改动它，下限和上限可能失效；请删除它
lint.fallbackZero: fallback.replicas 为 0 时，无论 behavior 是什么，KEDA 都会在 headroom 不可用期间把对象缩到 0 或空闲副本数；请改为 1 或更大，或去掉 fallback
lint.fallbackStatic: 'KEDA 调用 headroom 失败时，static 类型的 fallback 可能把副本数降到 %v，即使当前远高于此；请设置 fallback.behavior: currentReplicasIfHigher'
lint.fallbackIfLower: 'KEDA 调用 headroom 失败时，currentReplicasIfLower 类型的 fallback 可能把副本数降到 %v，即使当前远高于此；请设置 fallback.behavior: currentReplicasIfHigher'
lint.fallbackOverBudget: 'KEDA 应用 fallback 的 %v 个副本时不受共享预算 %v 的约束，可能造成透支；请把 fallback.replicas 降到 %v，或设置 fallback.behavior: currentReplicas'
lint.budget: 预算 %v
lint.windowCeiling: 窗口 %v 的上限
lint.otherTrigger: triggers[%v]（%v）不受%v 的约束，因为 HPA 取各触发器中的最大值；请把它改写为此策略的信号或窗口
lint.slowCeiling: 'HPA 的缩容窗口会让%v 推迟 %v 生效；请设置 behavior.scaleDown.stabilizationWindowSeconds: 0，并在策略中设置 scaleDown: {for: %v}'
lint.windowInThePast: 窗口 %v 已于 %v 结束；请修正日期或删除它
lint.windowInClockChange: 窗口 %v 总是落在夏令时跳过的那一小时内，永远不会开启；请修改它的时间
lint.floorOverMaximum: 窗口 %v 的下限 %v 高于最多副本数（%v）；请调高 maxReplicaCount
lint.ceilingUnderMinimum: 窗口 %v 的上限 %v 低于最少副本数（%v），以后者为准；请调低 minReplicaCount
lint.leadWithoutFloor: 窗口 %v 没有下限，提前量和爬升不起作用；请填写下限，或去掉它们
lint.cannotWake: 最少副本数为 0，而没有 Pod 就没有指标，对象将无法被唤醒；请改为 1，或添加 QPS 或积压信号
lint.shortCooldown: 启动时间（%v）长于 cooldownPeriod（%v），短暂的流量过后，KEDA 会在第一个 Pod 开始服务之前将其删除；请调高 cooldownPeriod，或保留一个副本
lint.unusedWarmup: 预热时间没有被用到：它只影响 podUsage、level、processedRate 和窗口的提前量；请去掉它，或添加 CPU、内存信号
lint.cutsAtOnce: 'maxReplicaCount 为 %v，而当前有 %v 个副本；无论策略如何，HPA 都会立即移除多出的副本'
lint.overrideEnded: '它已于 %v 结束，不再起作用；请修改 until 或删除它'
lint.multipleRecurs: '窗口 %v 会重复开启却使用了倍数，它自身的负载会计入所乘的日常峰值；请填写数值，或改为具体日期'
lint.idleNotZero: 'idleReplicaCount 是 %v，而 KEDA 只支持 0，其他值会被 HPA 撤销；请设为 0，或删除它并调低 minReplicaCount'
lint.idleWithoutMinimum: 'KEDA 要求 idleReplicaCount 小于 minReplicaCount，而两者都是 0；请删除 idleReplicaCount'
lint.unusedCooldown: 'cooldownPeriod 不起作用，它只延迟缩到零的那一步；请删除它，改用策略中的 scaleDown: {for: …}'
lint.sameTarget: '与 %v（%v）的目标相同，而 KEDA 只允许一个目标对应一个 ScaledObject；请合并它们'
lint.noAddress: '缺失，KEDA 无法连接 headroom；请给出 headroom 的 Service 地址，例如 headroom.headroom.svc:9090'
lint.apiVersion: 'apiVersion 是 %v，KEDA 不提供该版本；请写 keda.sh/v1alpha1'
lint.cronOfZero: '是下限，设为 0 不会关闭任何东西；若要在此期间停止工作负载，请写一个带有 max: 0 窗口的策略'
lint.cronDiffers: '它的 start 和 end 不是简单交替，headroom 与 KEDA 的 cron 触发器结果不同，首次出现在 %v；若要与 KEDA 一致，请写成带有 rule: keda 的窗口'
lint.unnamedTrigger: 'triggers[%v]（%v）没有名称，而使用公式时 KEDA 需要名称；请给它命名'
lint.unheardTrigger: 'triggers[%v]（%v）不起作用：公式屏蔽了它，策略也没有读取它；请把它改成策略的信号或窗口，或删除'
lint.noFormula: '除非 HPA 只听 headroom，否则策略读取的触发器也会扩缩该对象并越过上限；请把本触发器命名为 headroom，并在 advanced 下原样设置 %v'
lint.cappedTrigger: '触发器 %v %v'
lint.latencyAsTotal: '%v 看起来是延迟，副本不能像分担 total 那样分担它，副本数不会跟随负载；请改成带 above 的 level 信号'
lint.throughputAsCapacity: '%v 的 perReplica 看起来是实测吞吐量，它会随副本增加而下降，导致每次扩容都引发下一次；请给出压测或 headroom calibrate 得到的数字，或用事件数除以处理耗时'
lint.floorOverBudget: '窗口 %v 的下限是 %v，而预算 %v 最多只能允许 %v；请调低下限或提高预算'
lint.allReserved: '预算 %v 的容量已全部预留，因此只允许一个副本；请调低 reserved 或调高 capacity'
lint.counterAsMeasured: '%v 的 measured 看起来是计数器，会被当作每秒访问数而削减副本；请用 rate() 包住它'
lint.shortLag: '%v 的 measured 回看 %v，超过其 measuredLag %v，同一次超量可能导致两次缩容；请缩短范围或调高 measuredLag'

# States
state.steady: 稳定
state.paused: 已暂停
state.scaling-up: 扩容中
state.scaling-down: 缩容中
state.warming-up: 预热中
state.at-maximum: 已达上限
state.window-not-ready: 窗口未就绪
state.no-readings: 没有读数
state.no-target: 目标不可用
state.broken-policy: 策略有误
state.bad-reading: 读数异常
state.cannot-catch-up: 消费追不上
state.slow-drain: 清空偏慢
state.stuck: 队列卡住
state.bottleneck: 瓶颈在别处
state.floor-held-back: 窗口受限
state.conflict: 规则冲突
state.overdrawn: 预算超支
state.out-of-reach: 无法达到
state.floor-at-risk: 窗口有风险
state.pods-not-ready: Pod 未就绪
state.rollout-stalled: 发布停滞
state.no-leader: 没有 leader
state.invalid-call: 调用无效
state.overridden: '人工干预中'
state.override-limited: '人工干预受限'
state.invalid-edit: '修改有误'
state.cost-too-low: '成本声明过低'

# Dates. page.dateLayout is a layout of Go's package time.
page.htmlLang: zh-Hans
page.dateLayout: 1月2日
page.day: '%[2]v %[1]v'
weekday.Mon: 周一
weekday.Tue: 周二
weekday.Wed: 周三
weekday.Thu: 周四
weekday.Fri: 周五
weekday.Sat: 周六
weekday.Sun: 周日

# The page: layout
page.budgets: 预算
page.next7Days: 未来 7 天
page.policyBuilder: 策略生成器
page.fleet: 总览
page.skipToContent: 跳到正文
page.offline: 无法连接 headroom，页面内容已过时。正在重试…
page.pausedBySelection: '选中文字期间已暂停刷新。'
page.staleCluster: 'headroom 无法访问 API server，这里的副本数和对象是它最后一次看到的状态。'
page.unreadObjects: '%v 个对象有无法获取最新值的读数。它们按不低于当前副本数计算，实际需求可能高得多。'
page.unsizedFloor: '下限未知'
page.search: 搜索
page.searchHint: 搜索对象、窗口、预算
page.nothingMatches: 没有与“%v”匹配的结果
page.nothingMatchesHint: 试试命名空间或名称的一部分。
page.clearSearch: 清除搜索
page.pages: 分页
page.range: 第 %v–%v 条，共 %v 条
page.previous: 上一页
page.next: 下一页
page.shadow: 影子
page.verdictHold: 缩容可能有误，保持不变
page.verdictIdle: 当前不需要副本
page.verdictPaused: 已通过注解暂停
page.boundBy: 取决于
page.lateWindow: 窗口 %v 已开始，下限为 %v，但只有 %v 个副本就绪
page.setsCount: 决定副本数
page.atLeast: 至少 %v
page.atMost: 至多 %v
page.moreHeadroom: 增加余量
page.opensEarly: 提前 %v 开启

# The page: fleet
page.fleetIntro: 由 headroom 决策的所有 ScaledObject，有问题的排在前面。
page.objects: 对象数
page.needAttention: 需要关注
page.changing: 扩缩容或预热中
page.replicas: 副本数
page.object: 对象
page.state: 状态
page.why: 原因
page.noObjects: 还没有 ScaledObject 使用 headroom
page.noObjectsHint: 对象配置了带策略的 external 触发器后，就会出现在这里。
page.buildPolicy: 创建策略
page.overriddenObjects: '%v 个对象处于人工干预中'
page.shadowAsks: '影子策略需要 %v'
page.otherTriggers: 'headroom 需要 %v，该对象的其他触发器可能需要更多'
page.notActive: '对象不活跃，KEDA 会将其缩容到零'
page.asksFor: 'headroom 需要 %v'

# The page: object
page.bounds: '%v 到 %v 个副本'
page.noDecision: 无法做出决策，副本数保持不变。
page.windows: 时间窗口
page.thingsToCheck: 值得留意
page.notFound: 找不到“%v”
page.notFoundHint: 它可能已被删除，或者没有 headroom 触发器。
page.seeFleet: 返回总览
page.decision: 决策
page.shadowNote: 这是影子触发器，不会改变副本数。
page.errorNote: KEDA 会收到错误，HPA 保持不变；若配置了 fallback，则由它接管。
page.inactiveNote: KEDA 得知该对象未激活，因此副本数会保持或降到 0。
page.toleranceNote: 受 HPA 的容差或 behavior 限制，实际运行 %v。
page.history: 负载与副本
page.sumOverPods: 各 Pod 之和
page.eventsWaitingUnit: 积压事件数
page.noReading: 没有读数
page.asked: 期望 %v
page.ready: 就绪 %v
page.historyNote: 自 %v 起每分钟采样一次。headroom 的每个副本从首次被访问起记录，最多保留一小时。
page.drain: 清空积压
page.nothingWaiting: 没有积压。
page.drainGoal: 后清空，目标是 %v
page.never: 无法清空
page.notShrinking: 积压没有减少。
page.eventsWaiting: 积压事件数
page.arriving: 流入速率
page.budgetFullRate: 用满预算时
page.pods: Pod
page.podsUnknown: headroom 看不到该目标的 Pod，因此所有副本都视为已预热。
page.warm: 已预热
page.warming: 启动或预热中
page.warmIn: '%v 后预热完成'
page.podNotReady: 未就绪，已创建 %v
page.andMore: 还有 %v 个
page.budget: 预算
page.shared: 共享
page.mayRun: 允许运行
page.accessesPerEvent: 每个事件的访问次数
page.permittedRate: 许可速率
page.connections: 连接数
page.readings: 读数
page.severalTriggers: '该对象有多个触发器，HPA 取其中的最大值。'
page.override: '人工干预 %v：%v'
page.hour: '一小时'
page.oneDay: '一天'
page.oneWeek: '一周'
page.meanOfPods: '各 Pod 的平均值'
page.recordedNote: '来自 Prometheus 中 headroom 的指标，自 %v 起。每个点是该时段的最大值。'
page.age: '%v 前'

# The page: budgets
page.budgetsIntro: 每个下游能安全承受多少，以及由谁占用。
page.ownBudget: 独占
page.accesses: 每秒访问
page.noCapacity: 目前读不到它的容量。
page.uses: 占用
page.noBudgets: 还没有策略使用预算
page.noBudgetsHint: 预算可以防止消费者扩容到数据库无法承受的程度。在策略的 budgets 下添加即可。
page.usesNote: “占用”和“允许运行”以副本计。Pod 真正退出之前，仍计入占用。
page.inUse: 已占用 %v / %v
page.inUseOfUnknown: '已占用 %v；容量无法读取'
page.unknownCosts: '%v 个成员的开销无法读取，未计入总量，实际占用高于显示值。'
page.budgetInDoubt: '该预算有读数获取失败，这些数字使用的是上一次的值或默认值。'
page.notCounted: '不计入'
page.unknown: '未知'

# The page: windows
page.windowsIntro: 即将到来的时间窗口，以及所有对象同时需要的副本数。
page.peak: 副本数峰值
page.firstNeeded: 峰值首次出现
page.neededNow: 当前需要
page.replicasNeeded: 所需副本数
page.weekNote: 按当前负载计算，每个下限从开始提前扩容时计入，人工干预计至其结束。时区为 %v。
page.weekNoteInDoubt: '按目前能读到的负载计算，每个下限从开始开启时算起。时间为 %v。'
page.openUntil: 已开启，至 %v
page.opensTooOften: 开启过于频繁，无法全部画出
page.noWindows: 未来七天没有时间窗口
page.noWindowsHint: 时间窗口可以为午高峰或大促提前备好副本，也可以在夜间限制副本数。

# The page: builder
page.builderIntro: 选好何时、按什么扩缩容，再复制生成的 ScaledObject。这里不会改动集群，也不会执行查询。
page.builderNeedsJavascript: 策略生成器需要启用 JavaScript。
page.whatToScale: 扩缩容对象
page.moreSettings: 启动较慢？更多设置
page.scaleByClock: 按时间扩缩容
page.scaleByClockHint: 时间窗口在指定时段内，让副本数不低于下限或不高于上限。
page.scaleByLoad: 按负载扩缩容
page.scaleByLoadHint: 每个信号各自算出一个副本数，取最大值。
page.tryIt: 试算
page.tryItHint: 这里以及各信号中标有“试算”的数字只用于预览。
page.preview: 预览
page.add: 添加：%v
page.remove: 删除
page.trialTag: 试算
page.queryHint: PromQL，其中 $namespace 和 $target 会自动替换。请确认指标名与你的应用一致。

# The page: preview
page.blankForm: 添加一个时间窗口或信号
page.blankFormHint: 接下来的开启时间、决策结果和 ScaledObject 会随输入显示在这里。
page.policyValid: 策略有效。
page.fixForDecision: 修正以下问题后即可看到决策：
page.fixForObject: 修正以下问题后即可生成 ScaledObject：
page.queueEmpty: 队列将在 %v 后清空。
page.nextOpenings: 接下来的开启时间
page.copied: 已复制
page.copy: 复制
page.unusable: 不可用
page.usesDefault: 默认值
page.lastGoodReading: 上次有效读数
page.badForm: 表单无法读取，或超过了 %v KiB 的限制。请缩短查询。
page.usualPeak: '近期无大促各日峰值的中位数'
page.heldBack: '受限的窗口'
page.protectDownstream: '保护下游'
page.protectDownstreamHint: '预算使副本数不超过数据库的承受能力。'
page.undoRemove: '恢复已删除的条目'
page.startOver: '重新开始'
page.previewIsOld: '此预览早于你最近的修改，因此不能复制。'

# The builder's fields
form.namespace: 命名空间
form.workload: 工作负载
form.kind: 类型
form.timeZone: 时区
form.fewestReplicas: 最少副本数
form.mostReplicas: 最多副本数
form.startUpTime: 启动时间
form.startUpTimeHint: 新副本多久才能提供服务，如 90s。留空则从 Pod 自动学习。
form.warmUpTime: 预热时间
form.warmUpTimeHint: 启动不足此时长的 Pod 不计入指标，如 2m。
form.headroomAddress: headroom 地址
form.replicasRunning: 当前副本数
form.atTime: 试算时间
form.atTimeHint: 留空即现在。
form.name: 名称
form.cpu: CPU
form.cpuHint: 让每个已预热的 Pod 接近目标用量。
form.cpuTarget: 每个 Pod 的目标核数
form.query: 查询
form.cpuTrial: 每个 Pod 使用的核数
form.memory: 内存
form.memoryHint: 只适合分摊负载后内存会下降的应用。
form.memoryTarget: 每个 Pod 的目标内存（MiB）
form.memoryTrial: 每个 Pod 的内存（MiB）
form.qps: QPS
form.qpsHint: 把请求分摊到各个副本。
form.requestsPerReplica: 单副本可承受的 QPS
form.headroom: 预留余量
form.qpsTrial: 总 QPS
form.latency: 延迟
form.latencyHint: p99 过高时按步长扩容。
form.above: 扩容阈值（秒）
form.below: 缩容阈值（秒）
form.belowHint: 留空则只作为其他信号的兜底。
form.step: 步长
form.stepHint: 副本个数或比例。
form.latencyTrial: p99（秒）
form.backlog: 积压
form.backlogHint: 运行足够的消费者，按时清空队列。
form.eventsPerReplica: 单副本每秒处理的事件数
form.drainWithin: 清空时限
form.backlogQuery: 积压事件数的查询
form.arrivalQuery: 每秒流入事件数的查询
form.arrivalTrial: 每秒流入的事件数
form.atLeast: 至少（副本数）
form.atMost: 至多（副本数）
form.lead: 提前量
form.leadHint: 留空则按副本启动所需时间自动提前。
form.from: 开始
form.until: 结束
form.days: 星期
form.daily: 每天
form.dailyHint: 结束早于开始时，表示次日结束。
form.weekly: 每周
form.weeklyHint: 勾选在哪几天开始。
form.oneOff: 单次
form.oneOffHint: 适合大促或上线活动。
form.cron: Cron
form.cronHint: 五段：分、时、日、月、星期。
form.expect: '预期负载'
form.expectHint: '每秒数量，或日常峰值的倍数，例如 8x。'
form.ramp: '爬升时长'
form.rampDown: '回落时长'
form.rampHint: '例如 30m。留空则一步到位。'
form.duration: '或持续'
form.durationHint: '例如 2h，代替结束时间。'
form.except: '排除日期'
form.exceptHint: '例如 2027-01-01, 2027-10-01..2027-10-07。'
form.calendar: '来自日历'
form.calendarHint: '时间由平台设定，倍数也可由平台设定。'
form.calendarEntry: '日历条目'
form.usualTrial: '日常峰值'
form.usualTrialHint: '用于倍数。headroom 会从历史中读取。'
form.accesses: '每个请求或事件的访问次数'
form.capacity: '可承受的每秒访问数'
form.connections: '允许的连接数'
form.connectionsPerReplica: '每个副本的连接数'
form.rateSignal: '产生访问的信号'
form.rateSignalHint: '有多个 QPS 或积压信号时，填写其名称。'
form.ownBudget: '独立预算'
form.ownBudgetHint: '用于只有此工作负载使用的下游。'
form.sharedBudget: '共享预算'
form.sharedBudgetHint: '平台的预算，由平台在成员之间分配。'
form.onlyLatency: '只有延迟信号时只会扩容，永远不会缩容；请再添加一个 QPS 或 CPU 信号'
form.accessesNeedALoad: '需要 QPS 或积压信号来计算；请添加一个，或只限制连接数'
form.ceilingUnderFloor: '%v 小于“至少”中的 %v；如果只想设上限，请清空“至少”'
form.windowDoesNothing: '此窗口不起作用；请填写“预期负载”“至少”或“至多”'
form.notAPercentage: '%v 是百分比，而此处需要具体数量；例如 0.5 核请求量的 80%% 应写成 0.4'
form.expectNeedsALoad: '需要 QPS 或积压信号来计算副本数；请添加一个，或使用“至少”'
form.expectIsAmbiguous: '无法确定是哪个信号的负载；请填写 8x 这样的倍数，它对每个信号都生效'
form.badPlaceholder: '%v 不是占位符；请使用 $namespace 或 $target，与其他字符相连时写成 %v'
form.unfinished: '只填写了一部分；请填完或清空'
whatIf.waits: 共享预算的其他成员缩容后，它将得到 %v
whatIf.othersMayKeep: 该对象的其他触发器可能保留更多副本
form.noStartup: '未填写启动时间，这里的提前量没有计入 Pod 的启动耗时。headroom 会加上从 Pod 学到的时间；要查看实际提前量，请填写“启动时间”。'

usual.tooFewDays: '%[1]v 未知：%[3]v 之前的 15 天中只有 %[2]v 天有历史且没有大促，至少需要 %[4]v 天；请直接填写负载数值'
usual.notRead: '%v 未知，尚未读完它的历史'
usual.failed: '%v 不是最新的：%v'
usual.zero: '%v 为 0，它的任何倍数都得不出下限；请检查其查询的历史数据，或直接给出负载数值'

outlook.heldBack: '窗口 %[1]v 要求 %[2]v，但预算 %[3]v 在 %[5]v 只允许 %[4]v 个；%[6]v'
outlook.capacity: 'capacity 达到 %v 即可满足，目前为 %v'
outlook.connections: '连接数达到 %v 即可满足，目前为 %v'
outlook.notItsLimits: '它的 holdWhen 已超限，或它的某个数值无法读取'
outlook.overMaximum: '窗口 %v 要求 %v，但 maxReplicaCount 只有 %v；请调高到 %v'
outlook.noDecision: '它没有决策，任何下限都不会开启：%v'
outlook.opensAtAnotherTime: '它的窗口 %v 不与其他对象同时开启，因此未检查；请核对日期'
outlook.noOpening: '窗口 %v 不会再开启，或其对象没有目标；请核对日期，或使用 --at'
outlook.noSuchWindow: '没有对象包含名为 %v 的窗口或日历条目；%v'
outlook.go: '窗口 %v 将在 %v 后开始，下限 %v，headroom 未发现阻碍；headroom preflight 还会检查配额和节点'
outlook.noGo: '窗口 %v 将在 %v 后开始，存在风险：%v'
outlook.underTodays: '窗口 %v 预期为 %[3]v 日常峰值（%[4]v）的 %[2]v 倍，但当前负载已达 %[5]v；请检查其历史数据，或直接给出负载数值'
outlook.fewPartitions: '窗口 %v 预期 %[3]v 每秒到达 %[2]v，需要 %[4]v 个消费者，但只有 %[5]v 个分区；请增加分区'
outlook.shortLead: '窗口 %v 的 lead 为 %v，但副本需要 %v 才能提供服务；请删除或调大 lead'
outlook.tooLate: '窗口 %v 将在 %v 后开始，但副本需要 %v 才能提供服务；请让 HPA 的 behavior.scaleUp 每次增加更多副本'
outlook.noFloor: '它的窗口 %v 有 max 而没有下限，因为日历的倍数不适用于带 max 的窗口；如果需要下限，请为它单独设置 expect'
outlook.underCeiling: '窗口 %v 在此期间把它限制为 %v，信号无法让它超过下限；请把该日期加入那个窗口的 except'
outlook.shadow: '带有窗口 %v 的触发器是影子触发器，不会改变副本数；请删除 shadow'
outlook.otherTriggers: '它有不属于 headroom 的触发器，可能需要比已计入的更多的副本'

trigger.noMetrics: '%v 读取的是另一个触发器，但 headroom 不知道 KEDA 指标的地址；请传入 --keda-metrics URL，或在配置中设置 kedaMetrics'
trigger.noValue: '%v 为空：KEDA 没有触发器 %v 的值；若持续如此，请查看 ScaledObject 的事件'
trigger.badValue: '%v 为 %v，无法使用；请检查该触发器读取的内容'
trigger.failing: '%v 已过期：KEDA 对此对象报错，此后未刷新触发器 %v。触发器失败期间，KEDA 不会执行任何下限、上限或人工干预；请查看 ScaledObject 的事件，并用 paused-replicas 设置副本数'
trigger.notRefreshed: '%v 已过期：KEDA 未读取触发器 %v 已达 %v；请检查 KEDA 的 operator'
trigger.notYetRefreshed: '%v 可能已过时：尚未观察到 KEDA 刷新触发器 %v'
trigger.suspended: '%v 已过期：对象正处于或刚结束暂停、失败或 fallback 状态，KEDA 记录的触发器 %v 的值不是真实值。触发器失败期间，KEDA 不会执行任何下限、上限或人工干预'
trigger.notTheOperator: '%v 未从 KEDA 的指标中得到任何触发器的值；请确认 URL 指向 operator，而不是 metrics server'
trigger.noHistory: '%v 属于另一个触发器，而触发器没有历史；请用 --trace 给出'
trigger.tooLarge: '%v 从 KEDA 得到的指标超过 %v MiB 的上限；请检查 URL'

crd.missing: '缺失，而 KEDA 要求必须填写'
crd.unknownField: '不是 KEDA 的字段，API server 会拒绝或丢弃它；%v'
crd.misplaced: '位置不对，API server 会拒绝或丢弃它；请移到 %v'
crd.notAnInteger: '%v 不是整数；在触发器的 metadata 之外，数字不要加引号或单位'
crd.notABoolean: '%v 不是 true 或 false；请写其中之一，不加引号'
crd.notAString: '必须是文本，否则 API server 会拒绝；请给值加上引号'

scaler.external: '是另一个外部扩缩器，只有它自己知道目标值'
scaler.unknown: '不是 headroom 知道其唯一目标值的扩缩器'
scaler.notAverage: '的 metricType 是 %v，会按 Pod 数成比例扩缩；请手工写成 level 或 total 信号'
scaler.badNumber: '的 %v 是 %v，无法使用；请给出普通数字'
scaler.fromEnv: '从工作负载的环境变量读取 %v；请把数字写在触发器中'
scaler.noTarget: '没有 %v；请在触发器中给出'
scaler.kafkaCap: '上报的积压最多为 分区数 × lagThreshold；请为它设置 allowIdleConsumers: "true"，并给信号设置 partitions'
scaler.cap: '上报的积压最多为 分区数 × %v；请把该键调大，使上限不会被触及'

query.variable: '含有变量 %v，只有仪表盘或模板才会填充它；请直接写出值'
query.notANumber: '%v 既不是数字也不是查询；请用普通的阿拉伯数字，例如 80000'
query.unknownFunction: '调用了 %v，这不是 headroom 认识的函数；请检查拼写'
query.badRegexp: '含有不是有效正则表达式的标签匹配；请检查括号和反斜杠'
query.endsEarly: '不是完整的查询；请闭合每个括号和引号，并给每个运算符两个操作数'
query.isRange: '返回的是一段区间的样本，而读数应是单个值；请用 rate() 等函数包住它'
query.syntax: '在 %v 处不是有效的查询；请检查括号、逗号和引号，它们必须是半角字符'
