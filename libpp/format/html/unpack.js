// Reads the columns of numbers that packed_numbers.h writes.

/** Returns unpack(text, Type), which gives a typed array. */
export function unpacker(alphabet) {
  const base = alphabet.length / 2;
  const digits = new Uint8Array(128);
  for (let at = 0; at < alphabet.length; at++) digits[alphabet.charCodeAt(at)] = at;
  return (text, Type = Int32Array) => {
    const numbers = new Type(text.length);
    let count = 0;
    for (let at = 0, number = 0, scale = 1; at < text.length; at++) {
      const digit = digits[text.charCodeAt(at)];
      if (digit >= base) {
        number += (digit - base) * scale;
        scale *= base;
      } else {
        numbers[count++] = number + digit * scale;
        number = 0;
        scale = 1;
      }
    }
    return numbers.slice(0, count);
  };
}
