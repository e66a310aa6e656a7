# Most of the time that a file takes to compile goes to the libraries' headers and templates. So the files are
# compiled in units, each of which includes those of some folders. The names that files keep to themselves must
# therefore differ within a unit.

# $(call starting,LIST,PREFIXES): the .cpp files of LIST whose paths start so.
starting = $(filter $(addsuffix %.cpp,$2),$1)

unit_perf = $(call starting,$(product_files),$(addprefix libpp/read/,perf recording))
unit_text = $(call starting,$(product_files),$(addprefix libpp/read/,atp callgrind dump folded printed script text))
unit_read = $(filter-out $(unit_perf) $(unit_text),$(call starting,$(product_files),libpp/read))
unit_views = $(call starting,$(product_files),libpp/compare $(addprefix libpp/report/,analysis overview page time) \
  $(addprefix libpp/format/,compare compilers html overview time))
unit_format = $(filter-out $(unit_views),$(call starting,$(product_files),libpp/format))
unit_image = $(call starting,$(product_files),libpp/image)
unit_report = $(filter-out $(unit_views),$(call starting,$(product_files),libpp/report))
unit_driver = $(call starting,$(product_files),libpp/driver pp)
unit_write = $(call starting,$(product_files),$(addprefix libpp/,annotate counts write))
unit_base = $(call starting,$(product_files),libutil++ $(addprefix libpp/,arrange model name spec))

unit_reader_tests = $(call starting,$(test_files),libpp/read)
unit_library_tests = $(filter-out $(unit_reader_tests),$(call starting,$(test_files),lib testsuite/support/))
unit_runs_a_to_m = $(call starting,$(test_files),$(addprefix testsuite/,a b c d e f g h i j k l m))
unit_runs_n_to_z = $(filter-out $(unit_runs_a_to_m) testsuite/support/%,$(call starting,$(test_files),testsuite/))

# The largest come first, so that none is left to compile alone.
product_units = units/views.cpp units/read.cpp units/image.cpp units/base.cpp units/perf.cpp units/report.cpp \
  units/text.cpp units/driver.cpp units/write.cpp units/format.cpp
test_units = units/runs_a_to_m.cpp units/runs_n_to_z.cpp units/reader_tests.cpp units/library_tests.cpp

nodist_libopsift_a_SOURCES = $(generated_files)
if IN_UNITS
nodist_libopsift_a_SOURCES += $(product_units)
nodist_opsift_tests_SOURCES = $(test_units)
else
libopsift_a_SOURCES = $(product_files)
opsift_tests_SOURCES = $(test_files)
# In a unit, this would tell of the names of other files.
AM_CXXFLAGS += -Wshadow
endif
if LIMITS_INLINING
# GCC limits by how much inlining may grow a unit. Its default would stop short of the inner loops of some, and adds a
# third to those that have none.
AM_CXXFLAGS += --param=inline-unit-growth=$(unit_growth)
unit_growth = 90
units/driver.$(OBJEXT) units/views.$(OBJEXT): unit_growth = 0
units/write.$(OBJEXT): unit_growth = 10
units/read.$(OBJEXT): unit_growth = 55
endif
EXTRA_DIST += $(product_files) $(test_files)
CLEANFILES += $(product_units) $(test_units)

# A unit keeps its date unless its list has changed.
$(product_units) $(test_units): units/%.cpp: Makefile
	$(AM_V_at)$(MKDIR_P) units && printf '#include "%s"\n' libutil++/unit_start.h $(unit_$*) >$@.new
	$(AM_V_at)if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
