// What model.yaml declares: the model's structs, the constants and visitors of `declared`, and the
// macros SETTLED_CHAINS, SETTLED_REPLICATES, SETTLED_VARIANTS and SETTLED_HAS_BINS.
#pragma once
#include "settled/model/effects.hpp"
#include "settled/model/vocabulary.hpp"
#include "settled/platform/array.hpp"
#include "settled/sums/counters.hpp"
#include "settled/sums/histogram.hpp"
#include "settled/sums/output_sums.hpp"
#include "settled/sums/tail_bins.hpp"

// Generated for each model, in terms of the headers above.
#include "declaration.hpp"
