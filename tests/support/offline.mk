# Whatever make starts (unit tests, fuzzers, checkers, benchmarks) stays away from the clouds.
include tests/offline.env
export $(shell sed -n 's/^\([A-Z0-9_]*\)=.*/\1/p' tests/offline.env)
