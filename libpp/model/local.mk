product_files += \
  libpp/model/address_range.h \
  libpp/model/code_map.h \
  libpp/model/cpu_clock.cpp libpp/model/cpu_clock.h \
  libpp/model/event_names.cpp libpp/model/event_names.h \
  libpp/model/frame_offset.h \
  libpp/model/image.h \
  libpp/model/profile.h \
  libpp/model/profile_builder.cpp libpp/model/profile_builder.h \
  libpp/model/programs.h \
  libpp/model/symbols.h \
  libpp/model/time.h
