package window

import "time"

// Unknown stands for the schedule of a window whose times have been lost. It has no opening to find, but it may be
// open at any time, so whoever acts on windows must look for it.
var Unknown = &Schedule{&compiled{spec: Spec{Location: time.UTC}, once: &Span{}}}
