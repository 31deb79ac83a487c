#include "common/random.h"

uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

Random random_seed(uint64_t seed, uint64_t stream) {
    Random first = {seed};
    Random second = {random_bits(&first) + stream};
    return (Random){random_bits(&second)};
}

double random_uniform(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_scale(Random *random, double low, double high) {
    return low * pow(high / low, random_uniform(random, 0, 1));
}

int random_below(Random *random, int count) {
    return (int)random_uniform(random, 0, count);
}

double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform(random, 0, 1)));
    return radius * cos(random_uniform(random, 0, 2 * M_PI));
}

Vec3 random_direction(Random *random) {
    double z = random_uniform(random, -1, 1), turn = random_uniform(random, 0, 2 * M_PI);
    double level = sqrt(1 - z * z);
    return (Vec3){level * cos(turn), level * sin(turn), z};
}
