// Goes before a model whose operands the pilot runs in an order of its own.
namespace settled_pilot {

template <class T> struct Held {
    T value; // a reference if the operand is a variable or an item
};

template <class T> Held<T> hold(T&& value) { return {static_cast<T&&>(value)}; }

// The values of an expression's operands, until the compiler has asked for each.
struct Pending {
    int left;
    alignas(16) char values[16][256];
};

template <int expression> thread_local Pending pending;

template <int which, class First, class... Rest> auto nth(First first, Rest... rest) {
    if constexpr (which == 0) return first;
    else return nth<which - 1>(rest...);
}

// An operand may call the function that holds this expression, so none is stored until all have
// run.
template <class First, class... Rest>
void run_in_turn(char (*values)[256], First first, Rest... rest) {
    auto held = first();
    static_assert(sizeof held <= sizeof *values && sizeof...(Rest) < 16);
    if constexpr (sizeof...(Rest) > 0) run_in_turn(values + 1, rest...);
    __builtin_memcpy(*values, &held, sizeof held);
}

// Stands for each operand. Whichever the compiler takes first runs them all, as they are listed.
template <int expression, int which, class... Operand> decltype(auto) operand(Operand... all) {
    Pending& own = pending<expression>;
    if (own.left == 0) {
        run_in_turn(own.values, all...);
        own.left = sizeof...(all);
    }
    --own.left;
    return ((decltype(nth<which>(all...)())*)own.values[which])->value;
}

} // namespace settled_pilot
