#include "../wide/values.hpp"

struct Workspace {
    char bytes[1024];
};

void sample(const Params& p, Workspace&, Team& team) { write_outputs(p, team); }
