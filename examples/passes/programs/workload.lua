-- Goes through most of the interpreter and its libraries. It prints no address, and nothing in the order of a hash.
math.randomseed(42)

local numbers = {}
for i = 1, 90 do numbers[i] = math.random(1, 1000) end
table.sort(numbers, function(a, b) return a > b end)
print(table.concat(numbers, " "))
print(table.unpack(table.move(numbers, 1, 5, 3, {0, 0})))
table.insert(numbers, 2, -1)
print(table.remove(numbers, 1), #numbers, select("#", table.unpack(numbers)))

local sieve = {}
for n = 2, 5000 do
  if not sieve[n] then
    if n % 100 == 1 then io.write(n, " ") end
    for multiple = n * n, 5000, n do sieve[multiple] = true end
  end
end
print()

for _, a in ipairs {7, -7, 2.5, math.maxinteger, "12"} do
  for _, b in ipairs {2, -3, 0.5, 64} do
    print(a + b, a - b, a * b, a / b, a // b, a % b, a ^ b, -a, pcall(function() return a & b, a ~ b, a << b, a >> b end))
  end
end
for x = 0.25, 3, 0.55 do
  print(("%8.4f %e %g %a %5d"):format(math.sin(x), math.exp(x), math.log(x, 2), math.fmod(x, 0.3), math.floor(x * 100)))
end

local text = ("The quick (brown) fox, 12 jumps = over 3.5 lazy dogs; "):rep(3)
for word, after in text:gmatch("(%a+)(%p?)") do io.write(word:upper():reverse(), after, "|") end
print(text:gsub("%d+%.?%d*", function(n) return tonumber(n) * 2 end))
print(text:find("%b()"), text:match("^(.-)%s(%w+)"), text:gsub("%f[%w]%w", "<%0>"))
print(("%q %-10s|%x"):format("a\n\0b", "left", 48879), text:byte(1, 6))
print(string.unpack("<i2 >I4 z d s1", string.pack("<i2 >I4 z d s1", -2, 70000, "zero", 1.5, "counted")))
for at, code in utf8.codes(utf8.char(72, 228, 8364, 128512)) do io.write(at, ":", code, " ") end
print(tonumber("0x1p4"), tonumber("z", 36), tonumber("1e"), math.tointeger(3.0), os.date("!%Y-%m-%d", 86400 * 365))

local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({x = x, y = y}, Vector) end
Vector.__add = function(a, b) return vector(a.x + b.x, a.y + b.y) end
Vector.__eq = function(a, b) return a.x == b.x and a.y == b.y end
Vector.__lt = function(a, b) return a.x < b.x end
Vector.__len = function(a) return a.x * a.y end
Vector.__call = function(a, k) return vector(a.x * k, a.y * k) end
Vector.__concat = function(a, b) return tostring(a) .. tostring(b) end
Vector.__tostring = function(a) return ("(%s, %s)"):format(a.x, a.y) end
Vector.__close = function(a) print("closed", a) end
do
  local v <close> = vector(1, 2) + vector(3, 4)
  print(v, #v, v(2), v == vector(4, 6), v < v(2), v .. "!")
end

local function permutations(items, n)
  if n <= 1 then return coroutine.yield(table.concat(items)) end
  for i = 1, n do
    items[n], items[i] = items[i], items[n]
    permutations(items, n - 1)
    items[n], items[i] = items[i], items[n]
  end
end
for order in coroutine.wrap(function() permutations({"a", "b", "c", "d", "e"}, 5) end) do io.write(order, " ") end
local failing = coroutine.create(function(x) pcall(coroutine.yield, x + 1) error({code = 7}) end)
print(coroutine.resume(failing, 1))
print(select(2, coroutine.resume(failing)).code, coroutine.status(failing))

for _, source in ipairs {
  "return 1 +", "return nil .. 'x'", "local t = {} return t.a.b", "return 1 // 0", "goto nowhere", "x = [==[ open",
  "local a <const> = 1; a = 2", "return #5", "return ('x'):rep(-1) < 1", "for i = 1, 2, 0 do end",
  "local n = 0 ::again:: n = n + 1 if n < 9 then goto again end repeat n = n * 2 until n > 99 return n, '\\u{41}\\x42'",
} do
  local chunk, problem = load(source, "=source")
  if chunk then print(pcall(chunk)) else print(problem) end
end

local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
local dumped = string.dump(function(...) local sum = 0 for _, n in ipairs {...} do sum = sum + n end return sum end)
print(fibonacci(20), #dumped, load(dumped, "dumped", "b")(1, 2, 3), debug.getinfo(fibonacci, "S").linedefined)

for _, mode in ipairs {"generational", "incremental"} do
  collectgarbage(mode)
  local weak, kept, finalized = setmetatable({}, {__mode = "v"}), {}, 0
  for i = 1, 3000 do
    weak[i] = setmetatable({tostring(i)}, {__gc = function() finalized = finalized + 1 end})
    if i % 10 == 0 then kept["key" .. i] = weak[i] end
  end
  collectgarbage()
  collectgarbage()
  local left = 0
  for _ in pairs(weak) do left = left + 1 end
  print(mode, left, finalized)
end
