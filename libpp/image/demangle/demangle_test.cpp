#include "config.h"

#include "libpp/image/demangle/demangle.h"

#include <gtest/gtest.h>

#include <random>

namespace opsift {
namespace {

using examples = std::initializer_list<std::pair<const char*, const char*>>;

std::string printed(std::string_view name, demangling mode, bool is_given = false, bool is_jit = false) {
    std::string text = "std::<"; // what the buffer holds already must not matter
    demangle(name, mode, is_given, is_jit, text);
    EXPECT_TRUE(text.starts_with("std::<"));
    return text.substr(6);
}

void expect_printed(demangling mode, examples cases) {
    for (const auto& [name, expected] : cases)
        EXPECT_EQ(printed(name, mode), expected ? expected : name);
}

constexpr const char* unchanged = nullptr;
constexpr const char* java = "Ljava/lang/String;indexOf(I[[JLa/B;)Z~2";

TEST(demangle, keeps_what_stands_around_a_name) {
    expect_printed(demangling::normal, {
                                           {"_ZN1q4waitEi@V1@plt", "q::wait(int)@V1@plt"},
                                           {"libq.so`_ZN1q4waitEi+0x1c", "libq.so`q::wait(int)+0x1c"},
                                           {"libq.so!_ZN1q4waitEi", "libq.so!q::wait(int)"},
                                           {"_ZN1q4waitEi (libq.so)", "q::wait(int) (libq.so)"},
                                           {"memcpy@@GLIBC_2.14", unchanged},
                                           {"`", unchanged},
                                       });
    expect_printed(demangling::short_names, {
                                                {"libq.so`_ZN1q4waitEi@@V2", "libq.so`wait@@V2"},
                                                {"libq.so`q::wait(int)@@V2", "libq.so`wait@@V2"},
                                                {"operator!(q::flag)", "operator!"},
                                            });
    EXPECT_EQ(printed("__ZN1q4waitEi", demangling::normal, true), "q::wait(int)");
}

TEST(demangle, finishes_half_demangled_rust) {
    const char* const drop = "_$LT$tool..Grid$u20$as$u20$core..ops..Drop$GT$::drop::h0123456789abcdef";
    for (const auto& [name, expected] : examples{
             {drop, "<tool::Grid as core::ops::Drop>::drop"},
             {"tool::run::_$u7b$$u7b$closure$u7d$$u7d$", "tool::run::{{closure}}"},
             {"tool::work::h0123456789abcdef.llvm.42", "tool::work"},
             {"tool::a$u1b$::h0123456789abcdef", unchanged},
             {"parse()::$_0::operator()", unchanged},
             {"Shop$Cart$1::run", unchanged},
         })
        EXPECT_EQ(printed(name, demangling::normal, true), expected ? expected : name);
    EXPECT_EQ(printed(drop, demangling::short_names, true), "drop");
    EXPECT_EQ(printed(drop, demangling::none, true), drop);
}

TEST(demangle, normal) {
    expect_printed(demangling::normal, {
                                           {"_ZNSs6appendERKSs", "std::string::append(std::string const&)"},
                                           {"._Z3bari", "bar(int)"},
                                           {"_ZdlPvm@plt", "operator delete(void*, unsigned long)@plt"},
                                           {java, "boolean java.lang.String.indexOf(int, long[][], a.B)~2"},
                                           {"_Z3bari@@V1", "bar(int)@@V1"},
                                           {"_Znot_mangled", unchanged},
                                           {"Loop(x)", unchanged},
                                           {"i", unchanged},
                                           {"", unchanged},
                                       });
    EXPECT_EQ(printed("_Z3bari", demangling::none), "_Z3bari");
    EXPECT_EQ(printed(java, demangling::normal, true), java);
}

TEST(demangle, smart) {
    expect_printed(
        demangling::smart,
        {
            {"_Z1fSt3mapIilSt4lessIiESaISt4pairIKilEEE", "f(map<int, long>)"},
            {"_Z1fSt3mapIil1CSaISt4pairIKilEEE", "f(map<int, long, C>)"},
            {"_Z1fSt6vectorIS_IiSaIiEESaIS1_EE", "f(vector<vector<int>>)"},
            {"_Z1fSt5stackIiSt5dequeIiSaIiEEE", "f(stack<int>)"},
            {"_Z1fN9__gnu_cxx17__normal_iteratorIPKiSt6vectorIiSaIiEEEE", "f(vector<int>::const_iterator)"},
            {"_Z1fNSt7__cxx1112basic_stringIwSt11char_traitsIwESaIwEEE", "f(__cxx11::wstring)"},
            {"_Z1fRSt14basic_ifstreamIcSt11char_traitsIcEE", "f(ifstream&)"},
            {"_Z1fSt8_Rb_treeIiiSt9_IdentityIiESt4lessIiESaIiEE", "f(_Rb_tree<int, int, int>)"},
            {"_Z1fSt10unique_ptrIiSt14default_deleteIiEE", "f(unique_ptr<int, default_delete<int>>)"},
            {"_ZN12_GLOBAL__N_11fEv", "f()"},
            // As OProfile prints it.
            {"_Z1fSt6vectorIPKcSaIS1_EE", "f(vector<char const*, allocator<char const*>>)"},
            {"std::given", unchanged},
        });
}

TEST(demangle, short_names_are_the_same_mangled_or_not) {
    const examples cases = {
        {"_ZNVKR3geo3Vec4peekEv", "peek"},
        {"_ZNK3geo3Vec5labelB5cxx11Ev", "label"},
        {"_ZNK3geo3VecclEi", "operator()"},
        {"_ZN3geo3VecixEm", "operator[]"},
        {"_ZN3geo3VecptEv", "operator->"},
        {"_ZN3geo3VecnaEm", "operator new[]"},
        {"_ZN3geoli3_kmEy", "operator\"\" _km"},
        {"_ZN3geolsIlEEiRKNS_3BoxIT_EEi", "operator<<"},
        {"_ZN3geoltIlEEbRKNS_3BoxIT_EES5_", "operator<"},
        {"_ZNK3geo3VeccvSt6vectorIiSaIiEEEv", "operator std::vector<int, std::allocator<int> >"},
        {"_ZN3geo3Vec14operator_countEv", "operator_count"},
        {"_ZN3geo3BoxIlED1Ev", "~Box"},
        {"_ZN3geo12_GLOBAL__N_16hiddenEi", "hidden"},
        {"_ZN3geo4gateILi3EEEvNS_4FlagIXgtT_Li2EEEE", "gate"},
        {"_ZN3geo4pickIcEEPFviET_", "pick"},
        {"_ZN3geo3rowIcEERA4_iT_", "row"},
        {"_ZN3geo5twiceIiEEDTplfp_fp_ET_", "twice"},
        {"_ZZN3geo5outerEiENKUliE_clEi", "operator()"},
        {"_ZZN3geo5outerEiEN5Local5innerEv", "inner"},
        {"_ZN3geo5mergeEi.constprop.0.cold", "merge"},
        {"_ZThn8_N3geo1C4drawEv", "draw"},
        {"_ZN3geo1gE", "g"},
        {"_Z9vectorAddPfS_i.kd", "vectorAdd"},
        {"_ZdlPvm@plt", "operator delete@plt"},
        {"_ZTVN3geo1CE", "vtable for geo::C"},
    };
    expect_printed(demangling::short_names, cases);
    for (const auto& [name, expected] : cases)
        EXPECT_EQ(printed(printed(name, demangling::normal), demangling::short_names, true), expected);
}

TEST(demangle, short_names_of_what_inputs_give) {
    expect_printed(demangling::short_names, {
                                                {"Foo<int, float>::foo(a[], int (int))", "foo"},
                                                {"Ledger<int>::operator()", "operator()"},
                                                {"std::operator< <char>", "operator<"},
                                                {"<Frame<T> as Encode>::encode::hba261fb32898a311", "encode"},
                                                {"codec::parse::<u32>", "parse"},
                                                {"run::{{closure}}::h17b84d2280bf39e2", "{{closure}}"},
                                                {"vector_add.kd", "vector_add"},
                                                {"scan.isra.0", unchanged},
                                                {"main.(*Server).Run", unchanged},
                                                {"(no symbols)", unchanged},
                                            });
    EXPECT_EQ(printed("a::b(int)", demangling::short_names, true, true), "a::b(int)");
}

#ifdef HAVE_LIBIBERTY
TEST(demangle, rust) {
    expect_printed(demangling::normal, {{"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
                                        {"_RNvCs1234_3foo3bar", "foo::bar"}});
    expect_printed(demangling::short_names, {{"_RNCNvNtCsgg7tGoglhNj_4wire5codec3run0B5_", "{closure#0}"}});
}

TEST(demangle, leaves_a_name_that_would_swell_beyond_reason) {
    std::string name = "_Z1f1AIiiE";
    for (const char digit : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        name.append("S_IS").append(1, digit).append("_S").append(1, digit).append("_E");
    EXPECT_EQ(printed(name, demangling::normal), name);
}
#endif

TEST(demangle, a_short_name_is_always_part_of_the_name) {
    const char* const pieces[] = {"operator", "<", ">",     "(", ")", "::", " ",   "f",
                                  "{",        "}", "[abi:", "]", "*", "~",  "\"\""};
    std::mt19937 random(7);
    for (int round = 0; round < 5000; ++round) {
        std::string name;
        for (auto count = 1 + random() % 9; count > 0; --count)
            name += pieces[random() % std::size(pieces)];
        const std::string part = printed(name, demangling::short_names);
        ASSERT_TRUE(!part.empty() && name.find(part) != std::string::npos) << name;
    }
}

} // namespace
} // namespace opsift
