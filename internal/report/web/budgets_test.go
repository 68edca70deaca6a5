package web

import (
	"fmt"
	"testing"
)

func TestBudgetsShowWhoHoldsWhat(t *testing.T) {
	const member = "budgets: [{name: main-db, accesses: 2, connections: {perReplica: 10}}]\n"
	s := newSite(t, "budgets: [{name: main-db, capacity: 3000, reserved: 600, connections: {max: 200}}]")
	s.apply("shop/emails", 3, asksFor(3)+member)
	s.apply("shop/orders", 5, asksFor(5)+member)
	s.apply("shop/trial", 2, asksFor(2)+member+"shadow: true")
	s.apply("shop/cart", 7, asksFor(7)+"budgets: [{name: cache, connections: {perReplica: 10, max: 50}}]")

	s.get("/budgets").says(
		"main-db shared", "1,600 of 2,400 in use", "80 of 200 in use",
		"shop/orders Steady 5 5 1,000 50", "shop/emails Steady 3 3 600 30", "shop/trial shadow Steady not counted",
		"cache one object's own", "70 of 50 in use", "shop/cart Scaling down 7 5 – 70")
	s.get("/object?name=shop/orders").says("main-db shared", "Uses 5", "1,000")
	s.get("/budgets?q=emails").says("1,600 of 2,400 in use", "shop/orders").lacks("cache")
}

func TestLargeBudgetCountsTheMembersThatItDoesNotList(t *testing.T) {
	s := newSite(t, "budgets: [{name: main-db, connections: {max: 1000}}]")
	for i := range mostMembersListed + 5 {
		s.apply(fmt.Sprint("shop/app-", i), 2, asksFor(2)+"budgets: [{name: main-db, connections: {perReplica: 10}}]")
	}
	s.get("/budgets").says("600 of 1,000 in use", "and 5 more 10 – – 100")
	s.get("/budgets?all").says("shop/app-9").lacks("5 more")
	s.get("/?q=budget/main-db").says("Objects 30")
}
