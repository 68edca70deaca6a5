# Joining messages
text: '%v'
and: '%v; %v'
list: '%v, %v'
at: '%v: %v'
lines: "%v\n%v"
hidden: '(see headroom''s log)'
replicas: '%v replicas'
replicas.one: '%v replica'
