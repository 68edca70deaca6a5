package lang

// zhFaults has the finished sentences that people meet most: a reading's faults, and what the builder's form can get wrong.
// Each %v matches any text, and the first entry that fits is used.
var zhFaults = [][2]string{
	// Readings
	{"has had no answer yet", "尚未收到结果"},
	{"could not reach source %v", "无法连接数据源 %v"},
	{"timed out: source %v gave no answer in %v", "超时：数据源 %v 在 %v 内没有响应"},
	{"was refused by source %v: %v", "被数据源 %v 拒绝：%v"},
	{"is empty; check the query's labels, or set onEmpty: zero if no series means no load", "结果为空；请检查查询的标签，若没有序列即表示没有负载，请设置 onEmpty: zero"},
	{"returned %v series; wrap the query in sum()", "返回了 %v 条序列；请用 sum() 包住查询"},
	{"is NaN; if that means no load, set onEmpty: zero", "是 NaN；若这表示没有负载，请设置 onEmpty: zero"},
	{"set behavior.scaleUp.tolerance: 0 (Kubernetes 1.35 and later)", "请设置 behavior.scaleUp.tolerance: 0（Kubernetes 1.35 及以上）"},

	// Values
	{"is missing; give %v", "未填写；请填写%v"},
	{"must not be negative", "不能为负数"},
	{"must be above 0", "必须大于 0"},
	{"must be above 0s", "必须大于 0s"},
	{"%v must be a whole number from %v to %v", "%v 必须是 %v 到 %v 之间的整数"},
	{"%v is not a number; write digits alone, such as 1500 or 0.4, with no unit or separator", "%v 不是数字；请只写数字，如 1500 或 0.4，不带单位和分隔符"},
	{"%v is not a share; write %v%% or %v", "%v 不是比例；请写 %v%% 或 %v"},
	{"%v is not a share from 0%% to 100%%; write one like 30%% or 0.3", "%v 不是 0%% 到 100%% 之间的比例；请写成 30%% 或 0.3"},
	{"%v is 100%%, which leaves a replica no room for load; write a share under that, such as 30%%", "%v 即 100%%，副本将无法承载任何负载；请写更小的比例，如 30%%"},
	{"%v has no unit; write %vs for seconds", "%v 缺少单位；若是秒，请写 %vs"},
	{"%v is not a duration; write one like 90s, 1h30m or 7d", "%v 不是时长；请写成 90s、1h30m 或 7d"},
	{"%v is not a name; use up to 63 letters, digits, - and _", "%v 不是有效的名称；请使用至多 63 个字母、数字、- 和 _"},
	{"%v is not a Kubernetes name; use lower-case letters, digits and -", "%v 不是有效的 Kubernetes 名称；请使用小写字母、数字和 -"},
	{"%v is used twice in this list; rename one", "%v 重名了；请修改其中一个"},
	{"%v is not an IANA time zone; write one like Asia/Shanghai, Europe/Berlin or UTC", "%v 不是 IANA 时区；请写成 Asia/Shanghai、Europe/Berlin 或 UTC"},

	// Signals
	{"%v is over above (%v); swap them", "%v 高于扩容阈值（%v）；请对调两者"},
	{"%v is not a step; write a whole number of replicas above 0, or a share such as 50%%", "%v 不是有效的步长；请写大于 0 的整数，或 50%% 这样的比例"},
	{"every signal is a guard, which asks for nothing in calm times; give one a below, or add a signal of another kind", "所有信号都只是兜底，平时不会要求任何副本；请填写缩容阈值，或再添加一种其他信号"},
	{"source %v serves only the catalog; write {metric: NAME} in place of PromQL", "数据源 %v 只提供指标目录；请用 {metric: 名称} 代替 PromQL"},

	// Windows
	{"%v is under min (%v); swap them", "%v 小于下限（%v）；请对调两者"},
	{"does nothing; give it min, max, expect or headroom", "不起任何作用；请填写下限或上限"},
	{"is empty, so the window never opens; name some days, or remove it", "一天都没有选，窗口永远不会开启；请至少选择一天"},
	{"start equals end; give a later end, or a duration", "开始与结束相同；请把结束时间改晚一些"},
	{"end is before start; swap them, or mend the date", "结束早于开始；请对调两者，或修正日期"},
	{"never opens; check the day and month of start, and days", "永远不会开启；请检查开始时间的日和月"},
	{"%v is not a time; write 2026-11-11 20:00, or 20:00, or five cron fields such as 0 20 * * Mon-Fri", "%v 不是时间；请写 2026-11-11 20:00、20:00，或五段 cron，如 0 20 * * Mon-Fri"},
	{"%v is not valid cron: %v", "%v 不是有效的 cron：%v"},

	// Traps
	{"window %v is in the past: it ended at %v; mend its date, or remove it", "窗口 %v 已于 %v 结束；请修正日期或删除它"},
	{"window %v never opens, because it always falls in the hour that the clocks skip; change its times", "窗口 %v 总是落在夏令时跳过的那一小时内，永远不会开启；请修改它的时间"},
	{"window %v has a floor of %v, above maxReplicaCount (%v); raise maxReplicaCount", "窗口 %v 的下限 %v 高于最多副本数（%v）；请调高 maxReplicaCount"},
	{"window %v has a ceiling of %v, under minReplicaCount (%v), which wins; lower minReplicaCount", "窗口 %v 的上限 %v 低于最少副本数（%v），以后者为准；请调低 minReplicaCount"},
	{"window %v has no floor for its lead or ramp to raise; give it min or expect, or remove them", "窗口 %v 没有下限，提前量和爬升不起作用；请填写下限，或去掉它们"},
	{"the HPA's scale-down window delays %v by %v; set behavior.scaleDown.stabilizationWindowSeconds: 0, and scaleDown: {for: %v} in the policy",
		"HPA 的缩容窗口会让 %v 推迟 %v 生效；请设置 behavior.scaleDown.stabilizationWindowSeconds: 0，并在策略中设置 scaleDown: {for: %v}"},
	{"minReplicaCount is 0 and nothing can wake the object, since no pods means nothing to measure; set minReplicaCount: 1, or add a total or backlog signal",
		"最少副本数为 0，而没有 Pod 就没有指标，对象将无法被唤醒；请改为 1，或添加 QPS 或积压信号"},
	{"startup (%v) is longer than cooldownPeriod (%v), so after a short burst KEDA removes the first pod before it serves; raise cooldownPeriod, or keep one replica running",
		"启动时间（%v）长于 cooldownPeriod（%v），短暂的流量过后，KEDA 会在第一个 Pod 开始服务之前将其删除；请调高 cooldownPeriod，或保留一个副本"},
	{"with fallback.replicas: 0, whatever the behavior, KEDA takes the object to zero or its idle count while headroom is down; set it to 1 or more, or remove fallback",
		"fallback.replicas 为 0 时，无论 behavior 是什么，KEDA 都会在 headroom 不可用期间把对象缩到 0 或空闲副本数；请改为 1 或更大，或去掉 fallback"},
	{"a static fallback can lower the count to %v, even from far above, when KEDA's calls to headroom fail; set fallback.behavior: currentReplicasIfHigher",
		"KEDA 调用 headroom 失败时，static 类型的 fallback 可能把副本数降到 %v，即使当前远高于此；请设置 fallback.behavior: currentReplicasIfHigher"},
	{"a fallback with currentReplicasIfLower can lower the count to %v, even from far above, when KEDA's calls to headroom fail; set fallback.behavior: currentReplicasIfHigher",
		"KEDA 调用 headroom 失败时，currentReplicasIfLower 类型的 fallback 可能把副本数降到 %v，即使当前远高于此；请设置 fallback.behavior: currentReplicasIfHigher"},
	{"KEDA applies the fallback of %v replicas outside the shared budget %v, which can overdraw it; lower fallback.replicas to %v, or set fallback.behavior: currentReplicas",
		"KEDA 应用 fallback 的 %v 个副本时不受共享预算 %v 的约束，可能造成透支；请把 fallback.replicas 降到 %v，或设置 fallback.behavior: currentReplicas"},
	{"nothing uses warmup: it leaves young pods out of podUsage, level and processedRate, and lengthens a window's lead; remove it, or measure pods with podUsage",
		"预热时间没有被用到：它只影响 podUsage、level、processedRate 和窗口的提前量；请去掉它，或添加 CPU、内存信号"},
}
