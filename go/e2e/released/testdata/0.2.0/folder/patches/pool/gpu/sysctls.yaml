---
machine: {sysctls: {vm.nr_hugepages: "64"}}
