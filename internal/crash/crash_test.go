package crash

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestAPanicBecomesAnErrorThatNamesItsPlace(t *testing.T) {
	var none []int
	err := Catch(func() { none[len(t.Name())]++ })
	if !regexp.MustCompile(`index out of range.*crash_test\.go:\d+`).MatchString(fmt.Sprint(err)) {
		t.Errorf("got %v", err)
	}
	wrapped := fmt.Errorf("shop/cart: %w", err)
	if !Is(wrapped) || !strings.Contains(Stack(wrapped), t.Name()) {
		t.Errorf("the stack of %v is %q", wrapped, Stack(wrapped))
	}
	if err := Catch(func() {}); err != nil || Is(errors.ErrUnsupported) {
		t.Errorf("with no panic: %v", err)
	}
}
