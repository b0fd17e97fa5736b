// Command vet runs the analyzers of go vet on type-checked source. The go command would first compile
// every dependency, which for another platform takes several times as long.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
