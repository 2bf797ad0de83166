#pragma once

struct Direction {
    float x, y, z;
};

// The share of unpolarised light that the surface reflects, for a ray inside the denser medium.
inline float fresnel(float cos_inside, float index) {
    float cos_outside_squared = 1 - index * index * (1 - cos_inside * cos_inside);
    if (cos_outside_squared <= 0) return 1;
    float cos_outside = sqrt(cos_outside_squared);
    float across = (index * cos_inside - cos_outside) / (index * cos_inside + cos_outside);
    float along = (cos_inside - index * cos_outside) / (cos_inside + index * cos_outside);
    return (across * across + along * along) / 2;
}

// The cosine of the scattering angle, by inversion; in this form it holds at g = 0 too.
inline float henyey_greenstein(float g, float u) {
    float t = fma(2.0f, u, -1.0f);
    float inverse = 1 / fma(g, t, 1.0f);
    float first = (t + g) * inverse;
    return fma(0.5f * g, fma(-first, first, 1.0f), first);
}

// Turns by the angle with this cosine, at an azimuth of `turn` full turns.
template <bool Lateral> Direction deflect(Direction old, float cosine, float turn) {
    float sine_squared = fabs(fma(-cosine, cosine, 1.0f)), along = cospi(2 * turn);
    if constexpr (!Lateral) {
        float sines = sqrt(sine_squared * fabs(fma(-old.z, old.z, 1.0f)));
        return {0, 0, fma(sines, along, old.z * cosine)};
    }
    // An orthonormal basis without a singularity (Duff et al., 2017).
    float sign = copysign(1.0f, old.z), a = -1 / (sign + old.z), b = old.x * old.y * a;
    float u = sqrt(sine_squared) * along, v = sqrt(sine_squared) * sinpi(2 * turn);
    return {u * (1 + sign * old.x * old.x * a) + v * b + cosine * old.x,
            u * sign * b + v * (sign + old.y * old.y * a) + cosine * old.y,
            -u * sign * old.x - v * old.y + cosine * old.z};
}
