-- The subcommands of :Hunkwise.
local export = require("hunkwise.export")
local message = require("hunkwise.message")
local quickfix = require("hunkwise.quickfix")
local review = require("hunkwise.review")
local server = require("hunkwise.server")
local wheels = require("hunkwise.wheels")

local M = {}

---@class hunkwise.Call
---@field words string[] The arguments after the subcommand.
---@field text string The same, as they were typed.
---@field count integer

---@class hunkwise.Subcommand
---@field run fun(place: hunkwise.Place, call: hunkwise.Call)
---@field usage? string Its arguments. Without this it takes none.
---@field accepts? fun(words: string[]): boolean
---@field complete? fun(lead: string, before: string[]): string[]

---@param lead string
---@param words string[]
---@return string[]
local function starting_with(lead, words)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

---@param lead string
---@return string[]
local function wheel_files(lead)
  return vim
    .iter(vim.fn.getcompletion(lead, "file"))
    :filter(function(path)
      return vim.endswith(path, ".whl") or vim.endswith(path, ".tar.gz") or path:find("[/\\]$") ~= nil
    end)
    :map(function(path)
      return vim.fn.escape(path, " ")
    end)
    :totable()
end

---@param command string
---@param at_end string
---@return hunkwise.Subcommand
local function motion(command, at_end)
  return {
    run = function(place, call)
      require("hunkwise.motions").go(place, command, call.count, at_end)
    end,
  }
end

---@param run fun(...: string)
---@param usage string A word for each wheel that it takes.
---@param ask? fun() What it does when it is given none.
---@return hunkwise.Subcommand
local function on_wheels(run, usage, ask)
  return {
    usage = usage,
    complete = wheel_files,
    accepts = function(words)
      return #words == #vim.split(usage, " ") or (#words == 0 and ask ~= nil)
    end,
    run = function(_, call)
      return (#call.words == 0 and ask or run)(unpack(call.words))
    end,
  }
end

---@param run fun(place: hunkwise.Place, all: boolean)
---@return hunkwise.Subcommand
local function or_all(run)
  return {
    usage = "[all]",
    accepts = function(words)
      return #words == 0 or vim.deep_equal(words, { "all" })
    end,
    complete = function(lead)
      return starting_with(lead, { "all" })
    end,
    run = function(place, call)
      run(place, #call.words > 0)
    end,
  }
end

---@type table<string, hunkwise.Subcommand>
local SUBCOMMANDS = {
  ["next-hunk"] = motion("nextHunk", "no next hunk"),
  ["previous-hunk"] = motion("previousHunk", "no previous hunk"),
  ["next-file"] = motion("nextFile", "no next file"),
  ["previous-file"] = motion("previousFile", "no previous file"),
  ["next-unviewed"] = motion("nextUnviewed", "every file is viewed"),
  files = or_all(function(place, all)
    quickfix.open(place.buf, all and "all" or "files")
  end),
  ["side-by-side"] = {
    run = function(place)
      server.wait_at(place, "sideBySide", { show = true })
    end,
  },
  viewed = { run = review.toggle_viewed },
  note = {
    usage = "[TEXT]",
    run = function(place, call)
      review.note(place, call.text)
    end,
  },
  notes = {
    run = function(place)
      quickfix.open(place.buf, "notes")
    end,
  },
  ["remove-note"] = { run = review.remove_note },
  export = {
    usage = "[markdown|mail|github] [approve|request-changes|comment [MESSAGE]]",
    accepts = function(words)
      return export.parse(table.concat(words, " ")) ~= nil
    end,
    complete = function(lead, before)
      local is_after_format = #before == 1 and vim.list_contains(export.FORMATS, before[1])
      local first = #before == 0 and vim.list_extend({ "ask" }, export.FORMATS) or {}
      return starting_with(lead, is_after_format and export.DECISIONS or first)
    end,
    run = function(place, call)
      export.run(place, call.text)
    end,
  },
  fetch = or_all(wheels.fetch),
  cancel = { run = server.cancel },
  approve = {
    usage = "[NOTE]",
    run = function(place, call)
      require("hunkwise.packages").approve(place, call.text)
    end,
  },
  ["complete-diff"] = { run = wheels.complete_diff },
  compare = on_wheels(wheels.compare, "OLD NEW", wheels.pick_and_compare),
  record = on_wheels(wheels.record, "WHEEL"),
  restart = { run = server.restart },
  install = {
    run = function()
      require("hunkwise.program").install(server.restart)
    end,
  },
}

---@return hunkwise.Place
local function here()
  return quickfix.place() or { buf = vim.api.nvim_get_current_buf(), line = vim.fn.line(".") - 1 }
end

---Runs a motion from a key, whose count may be larger than a command's.
---@param name string
function M.move(name)
  SUBCOMMANDS[name].run(here(), { words = {}, text = "", count = vim.v.count1 })
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local name, words = call.fargs[1] or "files", vim.list_slice(call.fargs, 2)
  local subcommand = SUBCOMMANDS[name]
  if not subcommand then
    return message.warn(("there is no subcommand %s; see :help :Hunkwise"):format(name))
  end
  if
    (#words > 0 and not subcommand.usage) or (subcommand.accepts and not subcommand.accepts(words))
  then
    return message.warn(vim.trim(("usage is :Hunkwise %s %s"):format(name, subcommand.usage or "")))
  end
  local place = here()
  if name == "note" and call.range > 0 and not quickfix.place() then
    place.line, place.last = (call.range == 2 and call.line1 or call.line2) - 1, call.line2 - 1
  end
  local text = vim.trim((call.args:gsub("^%s*%S+", "")))
  subcommand.run(place, { words = words, text = text, count = call.count })
end

---@param lead string The word that is being typed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name, typed = line:match("Hu%a*%s+(%S+)%s(.*)")
  if not name then
    return starting_with(lead, vim.fn.sort(vim.tbl_keys(SUBCOMMANDS)))
  end
  local complete = SUBCOMMANDS[name] and SUBCOMMANDS[name].complete
  local before = vim.split(typed:sub(1, #typed - #lead), "%s+", { trimempty = true })
  return complete and complete(lead, before) or {}
end

return M
