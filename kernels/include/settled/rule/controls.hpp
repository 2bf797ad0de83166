// The regression coefficient of a control variate.
// settled/stats/estimates/controls.py has the same formulas, and the reasons for them.
#pragma once
#include "settled/platform/abi.hpp"
#include "settled/stats/rung.hpp"

namespace settled {

constexpr int max_controls = 8;
constexpr double ridge = 1e-9;

// `inputs` are the output, the other controls, and then the control in question.
SETTLED_INLINE double control_coefficient(const Rung& rung, const Instruction* inputs) {
    return out_of_line([=, &rung]() -> double {
        double products[max_controls + 1][max_controls + 1];
        int last = 0;
        while (inputs[last + 1].op == Op::input) ++last;
        for (int i = 0; i <= last; ++i) {
            for (int j = 0; j <= last; ++j)
                products[i][j] = central_product(rung, inputs[i].operand, inputs[j].operand);
            products[i][i] *= 1 + ridge;
        }
        for (int pivot = 1; pivot < last; ++pivot) {
            for (int i = pivot + 1; i <= last && products[pivot][pivot] > 0; ++i) {
                double share = products[i][pivot] / products[pivot][pivot];
                for (int j = 0; j <= last; ++j) products[i][j] -= share * products[pivot][j];
            }
        }
        return products[last][last] > 0 ? products[last][0] / products[last][last] : 0;
    });
}

} // namespace settled
