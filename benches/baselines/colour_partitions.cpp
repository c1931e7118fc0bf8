// Proper colourings of a board, modulo 1e9+7. A state says which cells of the frontier have the same colour.
// Usage: colour_partitions WIDTH LENGTH COLOURS, with a width of at most 14.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

// A column has four bits: 0 before its first cell, and then the number of its colour in order of first appearance.
static uint64_t renumbered(uint64_t state, int width) {
    uint64_t names[16] = {}, count = 0, result = 0;
    for (int x = 0; x < width; x++) {
        const int colour = state >> 4 * x & 15;
        if (colour && !names[colour]) names[colour] = ++count;
        result |= names[colour] << 4 * x;
    }
    return result;
}

int main(int, char **argv) {
    const int width = atoi(argv[1]), length = atoi(argv[2]);
    const uint64_t colours = atoi(argv[3]), prime = 1000000007;
    std::unordered_map<uint64_t, uint64_t> ways{{0, 1}}, next;
    for (int cell = 0; cell < width * length; cell++, ways.swap(next), next.clear()) {
        const int x = cell % width;
        for (auto [state, count] : ways) {
            const uint64_t above = state >> 4 * x & 15, left = x ? state >> 4 * (x - 1) & 15 : 0;
            uint64_t used = 0;
            for (int column = 0; column < width; column++) used = std::max(used, state >> 4 * column & 15);
            for (uint64_t colour = 1; colour <= std::min(used + 1, colours); colour++) {
                if (colour == above || colour == left) continue;
                uint64_t &sum = next[renumbered(state ^ (above ^ colour) << 4 * x, width)];
                sum = (sum + count * (colour > used ? colours - used : 1)) % prime;
            }
        }
    }
    uint64_t total = 0;
    for (auto [state, count] : ways) total += count;
    printf("%llu\n", (unsigned long long)(total % prime));
}
