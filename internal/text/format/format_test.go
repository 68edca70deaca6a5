package format

import (
	"testing"
	"time"
)

func TestFiguresReadAsPeopleWriteThem(t *testing.T) {
	for want, figure := range map[string]any{
		"0": 0.0, "0.0266": 0.02664, "3.12": 3.12, "827.6": 827.586, "1,000": 999.97, "1,154": 1153.85,
		"240,000": 240000, "-1,200": -1200.0, "1e+300": 1e300, "30%": Percent(0.3),
		"1 replica": Replicas(1), "1,200 replicas": Replicas(1200),
		"0s": time.Duration(0), "250ms": 250 * time.Millisecond, "13m20s": 800 * time.Second,
		"2d3h": 51 * time.Hour, "36500d": Seconds(1e300), "双十…": Clip("双十一", 2),
	} {
		if got := Sprintf("%v", figure); got != want {
			t.Errorf("%#v is spelt %q, want %q", figure, got, want)
		}
	}
}

func TestOneLine(t *testing.T) {
	if got := OneLine("a\r\n\r\n订单\tb\u2028c\u202e\x1b[0m\n"); got != "a; 订单 b c[0m" {
		t.Errorf("got %q", got)
	}
}
