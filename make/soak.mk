SEED     ?= 1
FUZZTIME ?= 10s

# The packages in which goroutines share state, and the tests that exercise them.
RACE_PACKAGES := ./support/... ./hypershift-operator/... ./control-plane-operator/... ./test/cloudsim/... ./test/clouds/... ./test/powerdns/...

.PHONY: soak soak-crash soak-shared soak-fuzz soak-race

soak: soak-crash soak-shared soak-fuzz soak-race ## Run the whole crash matrix, long histories, a shared fleet, the fuzzers and the race detector

# Run from its directory, a test binary prints its counts without -v.
soak-crash: linux ## Crash at every write, and live random histories (SEED)
	cd test/crash && go test -vet=off -ldflags='$(LDFLAGS)' -count=1 -timeout 2h -soak -seed=$(SEED)

soak-shared: linux ## Put 20 clusters on each cloud's shared router, and try every name and port from every network
	go test -vet=off -ldflags='$(LDFLAGS)' -count=1 -timeout 30m -run '^TestAFleet' ./test/sharedrouter -fleet=20 -patience=10m

soak-fuzz: linux ## Run each fuzz target for FUZZTIME
	@set -e; for file in $$(git grep -l '^func Fuzz' -- '*_test.go'); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\).*/\1/p' $$file); do \
			echo "Fuzzing $$target"; \
			go test -vet=off -ldflags='$(LDFLAGS)' -run='^$$' -fuzz="^$$target\$$" -fuzztime=$(FUZZTIME) ./$$(dirname $$file); \
		done; \
	done

# The crash tests are left out: they take one step at a time. So is the one that only starts another program,
# and the one with a limit on CPU time, which the detector multiplies.
soak-race: linux ## Run the concurrent packages under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -vet=off -ldflags='$(LDFLAGS)' -race -count=1 -timeout 1h -skip 'Crash|TheBinary|Cheaply' $(RACE_PACKAGES)
