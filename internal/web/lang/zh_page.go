package lang

// zhPage has the words of the templates, of the states and of the builder's form.
var zhPage = map[string]string{
	// Dates and counts
	"Mon": "周一", "Tue": "周二", "Wed": "周三", "Thu": "周四", "Fri": "周五", "Sat": "周六", "Sun": "周日",
	"Jan 2": "1月2日", "%v %v": "%[2]v %[1]v",
	"1 replica": "1 个副本", "%v replicas": "%v 个副本",

	// The frame
	"Fleet": "总览", "Budgets": "预算", "Next 7 days": "未来 7 天", "Policy builder": "策略生成器",
	"Skip to the content": "跳到正文",
	"headroom cannot be reached, so this is out of date. Trying again…": "无法连接 headroom，页面内容已过时。正在重试…",
	"Search": "搜索", "Search objects, windows, budgets": "搜索对象、窗口、预算", "Clear the search": "清除搜索",
	"Nothing matches “%v”": "没有与“%v”匹配的结果", "Try part of a namespace or a name.": "试试命名空间或名称的一部分。",
	"Pages": "分页", "%v–%v of %v": "第 %v–%v 条，共 %v 条", "Previous": "上一页", "Next": "下一页", "and %v more": "还有 %v 个",

	// States
	"Pods not ready": "Pod 未就绪", "Window at risk": "窗口有风险", "Rollout stalled": "发布停滞", "No leader": "没有 leader",
	"Steady": "稳定", "Scaling up": "扩容中", "Scaling down": "缩容中", "Warming up": "预热中", "Paused": "已暂停", "shadow": "影子",
	"Broken policy": "策略有误", "No target": "目标不可用", "No readings": "没有读数", "Bad reading": "读数异常", "Warning": "警告",
	"Cannot catch up": "消费追不上", "Queue stuck": "队列卡住", "Slow drain": "清空偏慢", "Bottleneck": "瓶颈在别处",
	"Window held back": "窗口受限", "Window not ready": "窗口未就绪", "Budget overdrawn": "预算超支",
	"Rules conflict": "规则冲突", "Out of reach": "无法达到", "At the maximum": "已达上限",

	// The fleet
	"Every ScaledObject that headroom decides for, troubled ones first.": "由 headroom 决策的所有 ScaledObject，有问题的排在前面。",
	"Objects": "对象数", "Need attention": "需要关注", "Scaling or warming": "扩缩容或预热中", "Replicas": "副本数",
	"Object": "对象", "State": "状态", "Why": "原因", "Build a policy": "创建策略",
	"No ScaledObject uses headroom yet":                                     "还没有 ScaledObject 使用 headroom",
	"An object appears here once it has an external trigger with a policy.": "对象配置了带策略的 external 触发器后，就会出现在这里。",

	// One object
	"There is no “%v” here": "找不到“%v”", "See the fleet": "返回总览",
	"It may have been deleted, or it may have no headroom trigger.": "它可能已被删除，或者没有 headroom 触发器。",
	"%v to %v replicas": "%v 到 %v 个副本", "Decision": "决策", "Bound by": "取决于", "sets the count": "决定副本数",
	"There is no decision, so the count holds.":    "无法做出决策，副本数保持不变。",
	"Holding, because a scale-down might be wrong": "缩容可能有误，保持不变",
	"Nothing asks for a replica":                   "当前不需要副本", "An annotation has paused it": "已通过注解暂停",
	"window %v has started with a floor of %v, and only %v are ready":                   "窗口 %v 已开始，下限为 %v，但只有 %v 个副本就绪",
	"This is a shadow trigger: it changes nothing.":                                     "这是影子触发器，不会改变副本数。",
	"KEDA gets an error, so the HPA holds and a fallback, if there is one, takes over.": "KEDA 会收到错误，HPA 保持不变；若配置了 fallback，则由它接管。",
	"KEDA is told that the object is not active, so it stays at zero or goes there.":    "KEDA 得知该对象未激活，因此副本数会保持或降到 0。",
	"The HPA ignores small changes, so it will run %v.":                                 "HPA 会忽略小幅变化，因此实际运行 %v。",
	"Load and replicas": "负载与副本", "sum over the pods": "各 Pod 之和", "events waiting": "积压事件数", "no reading": "没有读数", "%v asked for": "期望 %v", "%v ready": "就绪 %v",
	"A sample a minute since %v. Each replica of headroom keeps up to an hour, from when it is first asked.": "自 %v 起每分钟采样一次。headroom 的每个副本从首次被访问起记录，最多保留一小时。",
	"Drain": "清空积压", "Nothing is waiting.": "没有积压。", "until it is empty, against a goal of %v": "后清空，目标是 %v",
	"Never": "无法清空", "The backlog does not shrink.": "积压没有减少。",
	"Events waiting": "积压事件数", "Arriving": "流入速率", "At the budget's full rate": "用满预算时",
	"Pods": "Pod", "Warm": "已预热", "Starting or warming": "启动或预热中", "warm in %v": "%v 后预热完成", "not ready, %v old": "未就绪，已创建 %v",
	"headroom does not see this target's pods, so every replica counts as warm.": "headroom 看不到该目标的 Pod，因此所有副本都视为已预热。",
	"Readings": "读数", "unusable": "不可用", "its default": "默认值", "last good reading": "上次有效读数", "Worth a look": "值得留意",

	// Budgets
	"What each downstream can safely take, and who holds it.": "每个下游能安全承受多少，以及由谁占用。",
	"Budget": "预算", "shared": "共享", "one object's own": "独占", "Holds": "占用", "May run": "允许运行",
	"Accesses/s": "每秒访问", "Connections": "连接数", "Accesses an event": "每个事件的访问次数", "Permitted rate": "许可速率",
	"%v of %v held": "已占用 %v / %v", "It has no capacity that can be read now.": "目前读不到它的容量。",
	"Holds and May run are in replicas. An object holds a replica until its pod has really gone.": "“占用”和“允许运行”以副本计。Pod 真正退出之前，仍计入占用。",
	"No policy has a budget": "还没有策略使用预算",
	"A budget keeps consumers from scaling past what their database can bear. Add one under budgets in a policy.": "预算可以防止消费者扩容到数据库无法承受的程度。在策略的 budgets 下添加即可。",

	// The next seven days
	"The windows to come, and the replicas that the fleet will need at once.": "即将到来的时间窗口，以及所有对象同时需要的副本数。",
	"Windows": "时间窗口", "Most replicas at once": "副本数峰值", "First needed": "峰值首次出现", "Needed now": "当前需要", "Replicas needed": "所需副本数",
	"At the present load, with each floor counted from when it starts to open. Times are in %v.": "按当前负载计算，每个下限从开始提前扩容时计入。时区为 %v。",
	"at least %v": "至少 %v", "at most": "至多", "more headroom": "增加余量",
	"open until %v": "已开启，至 %v", "opens %v early": "提前 %v 开启", "opens too often to draw": "开启过于频繁，无法全部画出",
	"No window opens in the next seven days":                                          "未来七天没有时间窗口",
	"A window has replicas ready for a lunch rush or a promo, or caps them at night.": "时间窗口可以为午高峰或大促提前备好副本，也可以在夜间限制副本数。",

	// The builder
	"Say when and why to scale, and copy the ScaledObject. Nothing here changes the cluster or runs a query.": "选好何时、按什么扩缩容，再复制生成的 ScaledObject。这里不会改动集群，也不会执行查询。",
	"The builder needs JavaScript.": "策略生成器需要启用 JavaScript。",
	"The form cannot be read, or is over the limit of %v KiB. Shorten its queries.": "表单无法读取，或超过了 %v KiB 的限制。请缩短查询。",
	"What to scale": "扩缩容对象", "Scale by the clock": "按时间扩缩容", "Scale by the load": "按负载扩缩容", "Try it": "试算", "try": "试算",
	"Slow starts, and more": "启动较慢？更多设置", "Add: %v": "添加：%v", "Remove": "删除", "Preview": "预览", "Copy": "复制", "Copied": "已复制",
	"A window keeps the count above a floor, or under a ceiling, at set times.": "时间窗口在指定时段内，让副本数不低于下限或不高于上限。",
	"Each signal proposes a count, and the highest wins.":                       "每个信号各自算出一个副本数，取最大值。",
	"These, and each signal's “try” numbers, are only for the preview.":         "这里以及各信号中标有“试算”的数字只用于预览。",
	"Add a window or a signal": "添加一个时间窗口或信号",
	"Its next openings, its decision and the ScaledObject appear here as you type.": "接下来的开启时间、决策结果和 ScaledObject 会随输入显示在这里。",
	"The policy is valid.": "策略有效。", "Next openings": "接下来的开启时间", "The queue is empty in %v.": "队列将在 %v 后清空。",
	"To see a decision, mend this:": "修正以下问题后即可看到决策：", "To get a ScaledObject, mend this:": "修正以下问题后即可生成 ScaledObject：",

	"Namespace": "命名空间", "Workload": "工作负载", "Kind": "类型", "Fewest replicas": "最少副本数", "Most replicas": "最多副本数", "Time zone": "时区",
	"Start-up time": "启动时间", "Until a new replica serves, such as 90s. Empty: learned from the pods.": "新副本多久才能提供服务，如 90s。留空则从 Pod 自动学习。",
	"Warm-up time": "预热时间", "Younger pods are not measured, such as 2m.": "启动不足此时长的 Pod 不计入指标，如 2m。",
	"headroom's address": "headroom 地址", "Replicas running": "当前副本数", "At this time": "试算时间", "Empty: now.": "留空即现在。",

	"Name": "名称", "Query": "查询",
	"PromQL, with $namespace and $target filled in for you. Check that the metric is yours.": "PromQL，其中 $namespace 和 $target 会自动替换。请确认指标名与你的应用一致。",
	"CPU": "CPU", "Keeps each warm pod near a target.": "让每个已预热的 Pod 接近目标用量。",
	"Target, in cores a pod": "每个 Pod 的目标核数", "Cores that each pod uses": "每个 Pod 使用的核数",
	"Memory": "内存", "Suits only apps whose memory falls when load is spread.": "只适合分摊负载后内存会下降的应用。",
	"Target, in MiB a pod": "每个 Pod 的目标内存（MiB）", "MiB that each pod uses": "每个 Pod 的内存（MiB）",
	"QPS": "QPS", "Divides the requests among the replicas.": "把请求分摊到各个副本。",
	"Requests/s a replica takes": "单副本可承受的 QPS", "Headroom to keep": "预留余量", "Requests/s in all": "总 QPS",
	"Latency": "延迟", "Adds a step of replicas while the p99 is too high.": "p99 过高时按步长扩容。",
	"Add above, in seconds": "扩容阈值（秒）", "Remove below, in seconds": "缩容阈值（秒）", "Empty: a guard beside another signal.": "留空则只作为其他信号的兜底。",
	"Step": "步长", "Replicas, or a share of them.": "副本个数或比例。", "The p99, in seconds": "p99（秒）",
	"Backlog": "积压", "Runs enough consumers to empty a queue in time.": "运行足够的消费者，按时清空队列。",
	"Events/s a replica completes": "单副本每秒处理的事件数", "Empty it within": "清空时限", "Events arriving a second": "每秒流入的事件数",
	"Query for the events waiting": "积压事件数的查询", "Query for the events arriving a second": "每秒流入事件数的查询",

	"Daily": "每天", "An end before the start is on the next day.": "结束早于开始时，表示次日结束。",
	"Weekly": "每周", "Tick the days on which it starts.": "勾选在哪几天开始。", "Days": "星期",
	"One-off": "单次", "For a promo or a launch.": "适合大促或上线活动。",
	"Cron": "Cron", "Five fields: minute, hour, day of the month, month, day of the week.": "五段：分、时、日、月、星期。",
	"From": "开始", "Until": "结束", "At least, replicas": "至少（副本数）", "At most, replicas": "至多（副本数）",
	"Open early by": "提前量", "Empty: as long as the replicas need.": "留空则按副本启动所需时间自动提前。",

	// What a missing value should have been
	"a name": "名称", "a name that is unique in this list": "一个不重复的名称", "a number of replicas": "副本数", "a PromQL query": " PromQL 查询",
	"the address of headroom's Service": " headroom 的 Service 地址", "a number to try the policy with": "用于试算的数字",
	"a date and time, a time of day, or cron": "开始时间", "an end or a duration": "结束时间",
	"the load that one replica can take": "单个副本能承受的负载", "the usage to aim for in each pod": "每个 Pod 的目标用量",
	"the level over which to add replicas": "扩容阈值", "the events a second that one replica completes": "单个副本每秒处理的事件数",
	"how long a drain may take, such as 10m": "清空时限，如 10m",
}
