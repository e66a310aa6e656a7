"""The programs that bench-pgo rebuilds. Each is trained on one input and timed on another, and prints a result."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass

DUKTAPE = """
#include "/usr/share/duktape/duktape.c"
int main(int argc, char** argv) {
    static char script[1 << 16];
    FILE* file = fopen(argv[argc - 1], "r");
    if (!file || !fread(script, 1, sizeof script - 1, file))
        return 1;
    duk_context* engine = duk_create_heap_default();
    const int status = duk_peval_string(engine, script);
    puts(duk_safe_to_string(engine, -1));
    return status;
}
"""
TRAINING_SCRIPT = """
function Node(key) { this.key = key; this.left = this.right = null; }
function insert(node, key) {
    if (!node) return new Node(key);
    if (key < node.key) node.left = insert(node.left, key); else node.right = insert(node.right, key);
    return node;
}
function depth(node) { return node ? 1 + Math.max(depth(node.left), depth(node.right)) : 0; }
function sieve(n) {
    var marks = [], count = 0, i, j;
    for (i = 0; i <= n; i++) marks.push(true);
    for (i = 2; i <= n; i++) if (marks[i]) { count++; for (j = i * 2; j <= n; j += i) marks[j] = false; }
    return count;
}
function words(n) {
    var seen = {}, text = [];
    for (var i = 0; i < n; i++) text.push("w" + (i * 7919 % 613));
    text.join(" ").split(" ").forEach(function (word) { seen[word] = (seen[word] || 0) + word.length; });
    return Object.keys(seen).length;
}
function area(n) {
    var sum = 0;
    for (var i = 0; i < n; i++) { var x = (i + 0.5) / n; sum += Math.sqrt(1 - x * x) / n - (i & 1) * 1e-9; }
    return sum;
}
var result = 0;
for (var round = 0; round < 30; round++) {
    var tree = null, seed = round + 1;
    for (var k = 0; k < 4000; k++) { seed = seed * 48271 % 2147483647; tree = insert(tree, seed); }
    result += depth(tree) + sieve(40000) + words(8000) + area(40000);
}
result;
"""
TIMED_SCRIPT = """
function queens(size, row, columns) {
    if (row == size) return 1;
    var found = 0;
    for (var column = 0; column < size; column++) {
        var isFree = true;
        for (var r = 0; r < row && isFree; r++)
            isFree = columns[r] != column && Math.abs(columns[r] - column) != row - r;
        if (isFree) { columns[row] = column; found += queens(size, row + 1, columns); }
    }
    return found;
}
function distance(a, b) {
    var above = [], i, j;
    for (j = 0; j <= b.length; j++) above.push(j);
    for (i = 1; i <= a.length; i++) {
        var row = [i];
        for (j = 1; j <= b.length; j++)
            row.push(Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)));
        above = row;
    }
    return above[b.length];
}
function Body(x, y) { this.x = x; this.y = y; this.vx = this.vy = 0; }
Body.prototype.pull = function (other) {
    var dx = other.x - this.x, dy = other.y - this.y, d = dx * dx + dy * dy + 1;
    this.vx += dx / d; this.vy += dy / d;
};
function orbit(steps) {
    var bodies = [];
    for (var i = 0; i < 20; i++) bodies.push(new Body(i * 3 % 17, i * 5 % 13));
    while (steps--) bodies.forEach(function (body) {
        for (var j = 0; j < bodies.length; j++) body.pull(bodies[j]);
        body.x += body.vx / 100; body.y += body.vy / 100;
    });
    return Math.round(bodies[0].x);
}
var a = "", b = "";
for (var i = 0; i < 500; i++) { a += String.fromCharCode(97 + i * 7 % 23); b += String.fromCharCode(97 + i * 11 % 19); }
queens(9, 0, []) + distance(a, b) + orbit(600);
"""
JSON = """
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
int main(int argc, char** argv) {
    std::stringstream file;
    file << std::ifstream(argv[argc - 1]).rdbuf();
    const std::string text = file.str();
    size_t size = 0;
    for (size_t done = 0; done < 25'000'000; done += text.size()) {
        const auto document = nlohmann::json::parse(text);
        size += document.dump().size() + nlohmann::json::from_cbor(nlohmann::json::to_cbor(document)).size();
    }
    std::cout << size << '\\n';
}
"""
IMAGES = """
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
static unsigned char packed[1 << 23];
static int size;
static void append(void* unused, void* bytes, int count) {
    memcpy(packed + size, bytes, count);
    size += count;
}
int main(int argc, char** argv) {
    int width, height, channels;
    unsigned char* pixels = stbi_load(argv[argc - 1], &width, &height, &channels, 3);
    long sum = 0;
    for (int round = 0; pixels && round < 32; round++) {
        size = 0;
        if (round % 4)
            stbi_write_jpg_to_func(append, NULL, width, height, 3, pixels, 60 + round);
        else
            stbi_write_png_to_func(append, NULL, width, height, 3, pixels, 0);
        for (int times = 0; times < 3; times++) {
            unsigned char* again = stbi_load_from_memory(packed, size, &width, &height, &channels, 3);
            sum += size + again[round];
            stbi_image_free(again);
        }
    }
    printf("%ld\\n", sum);
    return !pixels;
}
"""


def messages(is_timed: bool) -> bytes:
    """Posts with much text to train on, and orders with more numbers and nesting to time."""
    chance = random.Random(is_timed)

    def text(words: int) -> str:
        return " ".join("".join(chance.choices("etaoinshrdlué\"", [9] * 12 + [1, 1], k=chance.randint(2, 9)))
                        for _ in range(words))

    def post() -> object:
        return {"id": chance.getrandbits(48), "text": text(12), "tags": [text(1) for _ in range(chance.randint(0, 4))],
                "user": {"name": text(2), "verified": chance.random() < 0.1, "score": chance.random()}, "reply": None}

    def order() -> object:
        return {"number": chance.getrandbits(20), "customer": {"address": {"street": text(3), "zip": text(1)}},
                "items": [{"name": text(2), "count": chance.randint(1, 9), "price": chance.randint(1, 9999) / 100}
                          for _ in range(chance.randint(1, 6))], "paid": chance.random() < 0.8}

    return json.dumps([(order if is_timed else post)() for _ in range(2000)], indent=1 if is_timed else None).encode()


def picture(is_timed: bool) -> bytes:
    """Rings to train on, and tiles to time; both have noise."""
    chance = random.Random(is_timed)
    width, height = (800, 500) if is_timed else (640, 640)
    pixels = bytearray()
    for y in range(height):
        for x in range(width):
            shade = (x // 40 * 37 + y // 25 * 91 + x // 4) if is_timed else (x * x + y * y) // 900
            pixels += bytes((shade * step + chance.getrandbits(3)) % 256 for step in (1, 2, 3))
    return b"P6 %d %d 255\n" % (width, height) + pixels


@dataclass(frozen=True)
class Program:
    name: str
    package: str
    needs: str  # a file of that package
    source: str
    make_input: Callable[[bool], bytes]
    is_cxx: bool = False


PROGRAMS = [
    Program("duktape", "duktape-dev", "/usr/share/duktape/duktape.c", DUKTAPE,
            lambda is_timed: (TIMED_SCRIPT if is_timed else TRAINING_SCRIPT).encode()),
    Program("json", "nlohmann-json3-dev", "/usr/include/nlohmann/json.hpp", JSON, messages, is_cxx=True),
    Program("stb", "libstb-dev", "/usr/include/stb/stb_image.h", IMAGES, picture),
]
