# Joining messages
text: '%v'
and: '%v；%v'
list: '%v，%v'
at: '%v: %v'
lines: "%v\n%v"
hidden: （详见 headroom 的日志）
replicas: '%v 个副本'
replicas.one: '%v 个副本'
