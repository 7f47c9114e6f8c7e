-- Viewed marks and notes. The server keeps them.
local message = require("hunkwise.message")
local server = require("hunkwise.server")

local M = {}

---@param place hunkwise.Place
function M.toggle_viewed(place)
  local result = server.wait_at(place, "markViewed")
  if result then
    local path = type(result.path) == "string" and vim.fn.strtrans(result.path) or "the file"
    local state = result.viewed and " is viewed" or " is not viewed"
    local room = vim.v.echospace - #"Hunkwise: " - #state - 1 -- More would ask for Enter.
    message.info(require("hunkwise.screen").shorten(path, room) .. state)
  end
end

---The note that starts on the line; or, unless lines are selected, one whose range holds it.
---@param notes table[]
---@param place hunkwise.Place
---@return table?
local function note_at(notes, place)
  local around
  for _, note in ipairs(notes) do
    local first = type(note.line) == "number" and note.line or math.huge
    if first == place.line then
      return note
    elseif first < place.line and place.line <= note.endLine then
      around = note
    end
  end
  return not place.last and around or nil
end

---@param place hunkwise.Place
---@param text string If empty, it is asked for, starting from the line's present note.
function M.note(place, text)
  local last = place.last and { line = place.last, character = 0 }
  if text ~= "" then
    server.wait_at(place, "setNote", { text = text, ["end"] = last })
    return
  end
  local notes = server.wait_at(place, "notes")
  if not notes then
    return
  end
  local present = note_at(notes, place)
  vim.ui.input({ prompt = "Note: ", default = present and present.text }, function(answer)
    if answer then
      local id = present and not last and present.id or nil
      server.wait_at(place, "setNote", { text = answer, id = id, ["end"] = last })
    end
  end)
end

---Asks which, so that a note that has lost its line can be removed too.
---@param place hunkwise.Place
function M.remove_note(place)
  server.execute_at(place, "notes", nil, function(notes)
    if #notes == 0 then
      return message.info("no notes")
    end
    local question =
      { prompt = "Remove note:", format_item = require("hunkwise.quickfix").note_text }
    vim.ui.select(notes, question, function(note)
      if note then
        server.execute_at(place, "setNote", { id = note.id })
      end
    end)
  end)
end

return M
