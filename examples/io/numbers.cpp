#include "io/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

#include "io/text.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool contains(std::string_view text, char c) { return text.find(c) != npos; }

/// True for "1,234" and "-12,345,678" when `mark` is a comma.
bool is_grouped(std::string_view digits, char mark) {
  constexpr std::size_t period = 4;  // A mark and three digits.
  if (digits.find_first_of("+-") == 0) digits.remove_prefix(1);
  if (digits.size() <= period || digits.size() % period == 0 || digits[0] == '0') return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool is_in_place =
        (digits.size() - i) % period == 0 ? digits[i] == mark : is_digit(digits[i]);
    if (!is_in_place) return false;
  }
  return true;
}

/// Returns the character that groups the thousands of `field` beyond doubt, or 0.
char thousands_separator(std::string_view field) {
  for (const char mark : {',', '.', ' ', '\''}) {
    if (!contains(field, mark)) continue;
    const std::size_t decimal = field.find_first_not_of(std::string("+-0123456789") + mark);
    const std::string_view whole = field.substr(0, decimal);
    if (!is_grouped(whole, mark) || field.find(mark, whole.size()) != npos) continue;
    const bool has_fraction = decimal != npos && contains(".,", field[decimal]);
    const bool could_be_decimal = contains(".,", mark) && whole.find(mark) == whole.rfind(mark);
    if (has_fraction || !could_be_decimal) return mark;
  }
  return 0;
}

/// Respells what std::from_chars does not take: plus signs, Fortran's and old MSVC's forms.
std::string in_c_syntax(std::string_view spelled) {
  std::string text = lower_case(spelled);
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.erase(0, 1);
  const std::string sign = starts_with(text, "-") ? "-" : "";
  const std::string_view unsigned_text = trimmed(std::string_view(text).substr(sign.size()), "0");
  if (unsigned_text == "1.#inf" || unsigned_text == "\u221E") return sign + "inf";
  if (unsigned_text == "1.#ind" || unsigned_text == "1.#qnan") return "nan";
  const std::size_t exponent = text.find_first_not_of("0123456789.", sign.size());
  if (exponent == npos) return text;
  if (text[exponent] == 'd') text[exponent] = 'e';
  // Fortran drops the letter to make room for a third digit.
  const bool lacks_letter = contains("+-", text[exponent]) && text.size() - exponent == 4;
  if (lacks_letter && contains(text, '.')) text.insert(exponent, "e");
  return text;
}

double convert(const std::string& text, std::string_view field, location where) {
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure == std::errc::invalid_argument || end != text.data() + text.size()) {
    throw file_error(where, in_quotes(field) + " is not a number");
  }
  if (failure == std::errc()) return value;
  // std::from_chars does not say which end of the range was passed; a stream rounds to zero.
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  stream >> value;
  if (std::abs(value) < 1) return value;
  throw file_error(where, in_quotes(field) + " is too large for a double");
}

}  // namespace

double number_reader::read(std::string_view field, location where) {
  if (field.empty()) throw file_error(where, "a cell is empty; write nan for a missing value");
  if (field[0] == ',') {
    throw file_error(
        where, "ambiguous: the comma in " + in_quotes(field) +
                   " may be a decimal mark or a separator; write a 0 before it, or remove it");
  }
  const double value = convert(in_c_syntax(with_decimal_point(field, where)), field, where);
  if (decimal_point_ && decimal_comma_) {
    throw file_error(where, "ambiguous: " + in_quotes(decimal_comma_->field) + " on line " +
                                std::to_string(decimal_comma_->where.line) +
                                " has a decimal comma, but " + in_quotes(decimal_point_->field) +
                                " on line " + std::to_string(decimal_point_->where.line) +
                                " has a decimal point; use one of them throughout");
  }
  return value;
}

std::string number_reader::with_decimal_point(std::string_view field, location where) {
  const auto record = [&](std::optional<sighting>& first) {
    if (!first) first = sighting{std::string(field), where};
  };
  std::string text(field);
  const char separator = thousands_separator(field);
  text.erase(std::remove(text.begin(), text.end(), separator), text.end());
  if (separator == ',' || contains(text, '.')) record(decimal_point_);
  if (is_grouped(text, ',') && separator == 0) {
    record(doubtful_comma_);
  } else if (separator == '.' || contains(text, ',')) {
    record(decimal_comma_);
  }
  std::replace(text.begin(), text.end(), ',', '.');
  return text;
}

void number_reader::finish() const {
  if (!doubtful_comma_ || decimal_comma_) return;
  throw file_error(doubtful_comma_->where,
                   "ambiguous: the comma in " + in_quotes(doubtful_comma_->field) +
                       " may mark decimals or thousands; save with a decimal point and without "
                       "thousands separators");
}

std::int64_t read_whole_number(std::string_view field, std::string_view what, location where) {
  // Up to here a double is exact. np.savetxt writes indices as 1.000e+00.
  constexpr double largest = 0x1p53;
  const std::string text = in_c_syntax(field);
  double value = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (end != text.data() + text.size() || !(value >= 0) || value != std::floor(value)) {
    throw file_error(
        where, std::string(what) + " must be a whole number, 0 or more, not " + in_quotes(field));
  }
  if (value > largest) {
    throw file_error(where, std::string(what) + " " + in_quotes(field) + " is too large");
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace examples::io
