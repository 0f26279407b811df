package yamldoc

import "gopkg.in/yaml.v3"

const (
	// maxExpandedBytes bounds a document with each alias written out, so that a small file cannot cause much work.
	maxExpandedBytes = 4 << 20
	// bytesPerNode is counted besides a node's text.
	bytesPerNode = 8
)

// expandedSize returns the size of a node with its aliases written out, or just over the limit if that is less.
func expandedSize(node *yaml.Node, known map[*yaml.Node]int) int {
	const tooLarge = maxExpandedBytes + 1
	if node.Alias != nil {
		node = node.Alias
	}
	if size, ok := known[node]; ok {
		return size
	}
	known[node] = tooLarge // as it is if it holds itself
	size := bytesPerNode + len(node.Value)
	for _, child := range node.Content {
		size = min(size+expandedSize(child, known), tooLarge)
	}
	known[node] = size
	return size
}
