#include "libpp/name/compact_names.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace opsift {
namespace {

using names = std::vector<std::string>;

names apart(const names& whole, workers pool = {}) {
    return compact_names(std::vector<std::string_view>(whole.begin(), whole.end()), pool);
}

TEST(compact_names, keep_the_scopes_and_the_name) {
    const std::pair<const char*, const char*> cases[] = {
        {"std::vector<int, std::allocator<int> > shop::report<int>(int const&) const &", "shop::report"},
        {"shop::report(int)::{lambda(int)#2}::operator()(int) const", "shop::report::{lambda#2}"},
        {"auto f<int>(int)::{lambda(auto:1)#1}::operator()<char>(char) const", "f::{lambda#1}"},
        {"f(int)::'lambda0'(char)::operator()(char) const", "f::'lambda0'"},
        {"void g<f()::$_0::operator()<int>(int) const::X>(int)", "g"},
        {"f()::Local g<int>()", "g"},
        {"geo::(anonymous namespace)::Box<long>::~Box()", "geo::(anonymous namespace)::Box::~Box"},
        {"bool geo::operator< <long>(geo::Box<long> const&)", "geo::operator<"},
        {"bool geo::operator><long>(long)", "geo::operator>"},
        {"geo::Vec::operator->() const", "geo::Vec::operator->"},
        {"geo::Vec::operator!() const", "geo::Vec::operator!"},
        {"geo::Vec::operator()(int)", "geo::Vec::operator()"},
        {"Vec::operator std::vector<int, std::allocator<int> >() const", "Vec::operator std::vector"},
        {"Vec::operator void (*)(int)() const", "Vec::operator void (*)(int)"},
        {"void (*geo::pick<char>(char))(int)", "geo::pick"},
        {"int (&geo::row<char>(char)) [4] [clone .cold]", "geo::row"},
        {"decltype ({parm#1}+{parm#1}) geo::twice<int>(int)", "geo::twice"},
        {"std::enable_if<(3)<(4), int>::type geo::gate<3>()", "geo::gate"},
        {"geo::label[abi:cxx11]() [clone .isra.0] [clone .cold]", "geo::label"},
        {"non-virtual thunk to geo::C<int>::draw()", "non-virtual thunk to geo::C::draw"},
        {"operator delete(void*, unsigned long)@plt", "operator delete@plt"},
        {"libq.so`void q::wait<int>(int)+0x1c", "libq.so`q::wait+0x1c"},
        {"std::vector<int>::operator[]", "std::vector::operator[]"},
        {"store::Table<K,V>::grow::{{closure}}", "store::Table::grow::{{closure}}"},
        {"<store::Table<u32>>::grow::<u8>::{closure#0}", "store::Table::grow::{closure#0}"},
        {"<alloc::Vec<T,A> as core::From<fn() -> u8>>::from", "<alloc::Vec as core::From>::from"},
        {"core::slice::<impl Join<&str> for [S]>::join", "core::slice::<impl Join for [S]>::join"},
        {"wire[3c1c0f5e9a7b2d41]::run::<u8>", "wire::run"},
    };
    for (const auto& [whole, compact] : cases)
        EXPECT_EQ(compact_name(whole), compact) << whole;
}

TEST(compact_names, leave_other_languages_alone) {
    for (const char* name :
         {"boolean java.lang.String.indexOf(int, long[][])~2", "Ljava/util/Map;::get", "Main::<init>",
          "java/util/List.<init>_[j]", "StubRoutines (1)", "main.(*Server).Run", "slices.Sort[go.shape.int]",
          "py::<module>:/app/x.py", "py::f.<locals>.g", "<lambda>", "fib (app.py:12)",
          "JS:*fib /app/a.js:2:13", "Object.<anonymous>", "-[View draw:]", "block in <main>", "scan.isra.0",
          "(no symbols)", "[unknown]", ""})
        EXPECT_EQ(compact_name(name), name);
}

TEST(compact_names, keep_what_tells_namesakes_apart) {
    const std::pair<names, names> cases[] = {
        {{"a::tax(double)", "a::tax(long)", "a::sum(int)", "a::sum(int)"},
         {"a::tax(double)", "a::tax(long)", "a::sum", "a::sum"}},
        {{"void f<int>(int const&)", "void f<char>(char const&)"}, {"f<int>", "f<char>"}},
        {{"f(std::list<int, A<int> >&)", "f(int)"}, {"f(std::list&)", "f(int)"}},
        {{"f(L<int, A<int> >)", "f(L<char, A<char> >)"}, {"f(L<int, A>)", "f(L<char, A>)"}},
        {{"V::at(int)", "V::at(int) const"}, {"V::at(int)", "V::at(int) const"}},
        {{"f(int)", "f(int) [clone .cold]"}, {"f", "f [clone .cold]"}},
        {{"f(int)::{lambda()#1}::operator()() const", "f(char)::{lambda()#1}::operator()() const"},
         {"f(int)::{lambda()#1}", "f(char)::{lambda()#1}"}},
        {{"int f<A>()", "long f<A>()"}, {"int f", "long f"}},
        {{"f", "f(int)"}, {"f", "f(int)"}},
    };
    for (const auto& [whole, compact] : cases)
        EXPECT_EQ(apart(whole), compact);
}

TEST(compact_names, never_make_two_names_one) {
    const char* const pieces[] = {"operator", "<",   ">",       "(",           ")",     "::", " ",
                                  "f",        "g",   "{lambda", "#1}",         "[abi:", "]",  "*",
                                  "()",       "<f>", " const",  " [clone .a]", "'",     "@"};
    std::mt19937 random(7);
    names whole(20000);
    for (std::string& name : whole)
        for (auto count = 1 + random() % 8; count > 0; --count)
            name += pieces[random() % std::size(pieces)];
    const names compact = apart(whole);
    std::map<std::string, std::string> owners;
    for (size_t at = 0; at < whole.size(); ++at) {
        ASSERT_FALSE(compact[at].empty()) << whole[at];
        ASSERT_EQ(owners.try_emplace(compact[at], whole[at]).first->second, whole[at]);
    }
    EXPECT_EQ(apart(whole, {3}), compact);
}

TEST(compact_names, take_any_depth) {
    std::string opened;
    for (int depth = 0; depth < 20000; ++depth)
        opened += "a<";
    const std::string closed(20000, '>');
    const names kept{"f<" + opened + "int" + closed + ">", "f<" + opened + "long" + closed + ">"};
    EXPECT_EQ(apart({"void " + kept[0] + "()", "void " + kept[1] + "()"}), kept);
}

} // namespace
} // namespace opsift
