// The model's own code, inside the namespace that holds its vocabulary.
#pragma once
#include "settled/model/sample.hpp"
#include "settled/model/vocabulary.hpp"
#include "settled/schedule/crew.hpp"
#include "settled/schedule/entry.hpp"
#include "settled/schedule/task_queue.hpp"
#if SETTLED_TRANSLATED
#include "settled/python/runtime.hpp"
#endif

namespace vocabulary::model {
using settled::Sample, settled::Element, settled::Task;
using Team = settled::Crew<settled::BlockScope>;
using Grid = settled::Crew<settled::GridScope>;
#include SETTLED_MODEL
} // namespace vocabulary::model

namespace settled {
// What a sample reads. A translated model works out beforehand all that depends only on parameters.
#if SETTLED_TRANSLATED
using Inputs = model::Lifted;
#else
using Inputs = Given;
#endif
} // namespace settled
