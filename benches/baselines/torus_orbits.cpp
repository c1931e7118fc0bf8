// Hard squares on a torus, modulo 1e9+7: one sweep round it for each first row, up to its shifts and reflections.
// Usage: torus_orbits WIDTH LENGTH
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int, char **argv) {
    const int width = atoi(argv[1]), length = atoi(argv[2]);
    const uint32_t prime = 1000000007, full = (1u << width) - 1;
    auto turned = [&](uint32_t row) { return (row << 1 | row >> (width - 1)) & full; };
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row <= full; row++)
        if (!(row & turned(row))) rows.push_back(row);
    std::vector<std::vector<uint32_t>> before(rows.size());
    for (size_t row = 0; row < rows.size(); row++)
        for (size_t above = 0; above < rows.size(); above++)
            if (!(rows[row] & rows[above])) before[row].push_back(above);

    uint64_t total = 0;
    for (size_t first = 0; first < rows.size(); first++) {
        uint32_t image = rows[first], mirrored = 0;
        for (int x = 0; x < width; x++) mirrored |= (image >> x & 1) << (width - 1 - x);
        std::vector<uint32_t> orbit;
        for (int shift = 0; shift < width; shift++, image = turned(image), mirrored = turned(mirrored))
            orbit.insert(orbit.end(), {image, mirrored});
        std::sort(orbit.begin(), orbit.end());
        if (orbit[0] != rows[first]) continue;
        std::vector<uint32_t> ways(rows.size()), next(rows.size());
        ways[first] = 1;
        for (int y = 0; y < length; y++, ways.swap(next))
            for (size_t row = 0; row < rows.size(); row++) {
                uint64_t sum = 0;
                for (uint32_t above : before[row]) sum += ways[above];
                next[row] = sum % prime;
            }
        total += uint64_t(std::unique(orbit.begin(), orbit.end()) - orbit.begin()) * ways[first];
    }
    printf("%llu\n", (unsigned long long)(total % prime));
}
