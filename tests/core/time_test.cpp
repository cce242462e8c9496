#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "core/base/problem.h"
#include "core/values/calendar.h"
#include "core/values/time_spelling.h"
#include "core/values/value.h"

namespace upsert {
namespace {

std::int64_t micros_of(std::string_view text) { return parse_clock_time(text).value().micros; }

TEST(Calendar, CountsEveryDayAcrossTheEpochAndTheEras) {
  EXPECT_EQ(day_number(2000, 1, 1), 0);
  EXPECT_EQ(day_number(1970, 1, 1), -kUnixDaysBeforeEpoch);
  for (const int century : {-401, -1, 1899, 1999, 32'767, 202'499}) {
    std::int64_t next = day_number(century, 1, 1).value();
    for (int year = century; year < century + 6; ++year) {
      const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
      for (int month = 0; const int days : {31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}) {
        ASSERT_FALSE(day_number(year, ++month, days + 1));
        for (int day = 1; day <= days; ++day, ++next) {
          ASSERT_EQ(day_number(year, month, day), next);
          ASSERT_EQ(to_text({Value::Kind::Date, next}),
                    fmt::format("{:04}-{:02}-{:02}{}", year > 0 ? year : 1 - year, month, day, year > 0 ? "" : " BC"));
        }
      }
    }
  }
}

TEST(Calendar, ReadsBackAnyTimeThatItWrites) {
  std::mt19937 random(2);
  std::uniform_int_distribution<std::int64_t> times(micros_of("4713-01-01 BC"), micros_of("290000-12-31"));
  for (int i = 0; i < 5000; ++i) {
    const std::int64_t micros = times(random) >> (random() % 48);
    ASSERT_EQ(micros_of(to_text({Value::Kind::Instant, micros})), micros);
  }
}

TEST(Calendar, KnowsAnIsoDate) {
  EXPECT_TRUE(is_iso_date("2024-02-29"));
  for (const char* text :
       {"2023-02-29", "0000-01-01", "2024-13-01", "2024-2-29", "2024/02/29", "2024-02-29 ", "2024-0a-01"}) {
    EXPECT_FALSE(is_iso_date(text)) << text;
  }
}

TEST(Zone, IsRefusedUnlessItMeansTheSameOnEveryMachine) {
  for (const char* name :
       {"", "Mars/Olympus", "localtime", "libc:localtime", "/etc/localtime", "Europe/../localtime"}) {
    EXPECT_THROW(Zone{name}, Failure) << name;
  }
}

TEST(Zone, KnowsTheEdgesOfAClockChange) {
  const Zone zone("America/New_York");
  using enum Zone::Occurs;
  const std::vector<std::pair<std::string, Zone::Occurs>> times{
      {"2021-03-14 01:59:59.999999", Once}, {"2021-03-14 02:00", Never}, {"2021-03-14 03:00", Once},
      {"1999-10-31 00:59:59.999999", Once}, {"1999-10-31 01:00", Twice}, {"1999-10-31 02:00", Once}};
  for (const auto& [text, occurs] : times) EXPECT_EQ(zone.look_up(micros_of(text)).occurs, occurs) << text;
}

TEST(Zone, TurnsAWallTimeIntoAnInstantAndBack) {
  std::mt19937 random(3);
  std::uniform_int_distribution<std::int64_t> times(micros_of("1800-01-01"), micros_of("290000-12-31"));
  for (const char* name : {"UTC", "Europe/Berlin", "Australia/Lord_Howe", "Pacific/Apia"}) {
    const Zone zone(name);
    for (int i = 0; i < 1000; ++i) {
      const std::int64_t instant = times(random) >> (random() % 16);
      const Zone::Lookup found = zone.look_up(zone.wall_time({instant, 0}));
      ASSERT_TRUE(found.occurs == Zone::Occurs::Twice || found.instant == instant) << name << ' ' << instant;
    }
  }
}

}  // namespace
}  // namespace upsert
