-- The subcommands of :Hunkwise.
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
---@field complete? fun(lead: string): string[]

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
      return vim.endswith(path, ".whl") or path:find("[/\\]$") ~= nil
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
---@return hunkwise.Subcommand
local function on_wheels(run, usage)
  return {
    usage = usage,
    complete = wheel_files,
    accepts = function(words)
      return #words == #vim.split(usage, " ")
    end,
    run = function(_, call)
      run(unpack(call.words))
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
  files = {
    usage = "[all]",
    accepts = function(words)
      return #words == 0 or vim.deep_equal(words, { "all" })
    end,
    complete = function(lead)
      return starting_with(lead, { "all" })
    end,
    run = function(place, call)
      quickfix.open(place.buf, call.words[1] or "files")
    end,
  },
  ["side-by-side"] = {
    run = function(place)
      server.execute_at(place, "sideBySide", { show = true })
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
  export = { run = review.export },
  fetch = { run = wheels.fetch },
  ["complete-diff"] = { run = wheels.complete_diff },
  compare = on_wheels(wheels.compare, "OLD NEW"),
  record = on_wheels(wheels.record, "WHEEL"),
  restart = { run = server.restart },
  install = {
    run = function()
      require("hunkwise.program").install(server.restart)
    end,
  },
}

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
  local place = quickfix.place()
    or { buf = vim.api.nvim_get_current_buf(), line = vim.fn.line(".") - 1 }
  local text = vim.trim((call.args:gsub("^%s*%S+", "")))
  subcommand.run(place, { words = words, text = text, count = call.count })
end

---@param lead string The word that is being typed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name = line:match("Hu%a*%s+(%S+)%s")
  if not name then
    return starting_with(lead, vim.fn.sort(vim.tbl_keys(SUBCOMMANDS)))
  end
  local complete = SUBCOMMANDS[name] and SUBCOMMANDS[name].complete
  return complete and complete(lead) or {}
end

return M
