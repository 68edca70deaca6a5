package preflight

import (
	"container/heap"

	corev1 "k8s.io/api/core/v1"
)

// batch is pods of one size, and the nodes that they may run on.
type batch struct {
	requests amounts
	nodes    []*node
	pods     int
	demand   *demand // nil for a pod that is Pending already
}

// size is the largest share of a node that one pod takes.
func (b batch) size() (share float64) {
	for name, amount := range b.requests {
		if len(b.nodes) > 0 {
			share = max(share, float64(amount)/float64(max(b.nodes[0].allocatable[name], 1)))
		}
	}
	return share
}

// room is what is free of each resource, by node.
type room struct {
	nodes []*node
	free  map[corev1.ResourceName][]int64
}

func (r *room) of(name corev1.ResourceName) []int64 {
	if r.free[name] == nil {
		r.free[name] = make([]int64, len(r.nodes))
		for i, n := range r.nodes {
			r.free[name][i] = n.free[name]
		}
	}
	return r.free[name]
}

// claim is one pod's part of a resource, and what each node has left of that.
type claim struct {
	amount int64
	free   []int64
}

type claims []claim

func (r *room) claims(b batch) (all claims) {
	for name, amount := range b.requests {
		if amount > 0 {
			all = append(all, claim{amount, r.of(name)})
		}
	}
	return all
}

func (all claims) fit(n *node) bool {
	for _, c := range all {
		if c.free[n.index] < c.amount {
			return false
		}
	}
	return true
}

func (all claims) take(n *node) {
	for _, c := range all {
		c.free[n.index] -= c.amount
	}
}

// place returns how many of each demand's pods are left over. A strategy returns that for one batch.
func place(nodes []*node, batches []batch, strategy func(*room, batch) int) map[*demand]int {
	r, short := &room{nodes, map[corev1.ResourceName][]int64{}}, map[*demand]int{}
	for _, b := range batches {
		if left := strategy(r, b); left > 0 && b.demand != nil {
			short[b.demand] = left
		}
	}
	return short
}

// pack fills one node after another.
func (r *room) pack(b batch) (left int) {
	left, wants := b.pods, r.claims(b)
	for _, n := range b.nodes {
		for ; left > 0 && wants.fit(n); left-- {
			wants.take(n)
		}
	}
	return left
}

// spread gives each pod to the node with the most of its CPU and memory free, as the scheduler does by default.
func (r *room) spread(b batch) (left int) {
	if b.pods == 0 {
		return 0
	}
	wants, cpu, memory := r.claims(b), r.of(corev1.ResourceCPU), r.of(corev1.ResourceMemory)
	score := func(n *node) float64 {
		return float64(cpu[n.index])/float64(max(n.allocatable[corev1.ResourceCPU], 1)) + float64(memory[n.index])/float64(max(n.allocatable[corev1.ResourceMemory], 1))
	}
	var candidates emptiestFirst
	for _, n := range b.nodes {
		if wants.fit(n) {
			candidates = append(candidates, candidate{n, score(n)})
		}
	}
	heap.Init(&candidates)
	for left = b.pods; left > 0 && len(candidates) > 0; left-- {
		best := &candidates[0]
		if wants.take(best.node); wants.fit(best.node) {
			best.score = score(best.node)
			heap.Fix(&candidates, 0)
		} else {
			heap.Pop(&candidates)
		}
	}
	return left
}

type candidate struct {
	node  *node
	score float64
}

type emptiestFirst []candidate

func (h emptiestFirst) Len() int           { return len(h) }
func (h emptiestFirst) Less(i, j int) bool { return h[i].score > h[j].score }
func (h emptiestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *emptiestFirst) Push(c any)        { *h = append(*h, c.(candidate)) }

func (h *emptiestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
