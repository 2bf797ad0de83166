inline double centre(float u) { return u - 0.75; }
